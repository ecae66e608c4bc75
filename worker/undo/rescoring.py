"""Judge records again, as a worker with these settings would now."""

from contextlib import closing

from smsift.kafka.model_topic import load_model, read_catalog
from smsift.kernels.model import Model
from smsift.worker.judge import Judge, Rulings
from smsift.worker.undo.letters import Letter
from smsift.worker.undo.settings import UndoSettings


class Rescorer:
    def __init__(self, settings: UndoSettings) -> None:
        # Closing only stops the watch on the policy file: one run keeps to one policy.
        with closing(Judge(settings)) as judge:
            self._judge = judge
        if settings.model:
            self._model = Model.load(settings.model)
        else:
            catalog = read_catalog(settings)
            self._model = load_model(settings, catalog, catalog.active)

    def rule(self, letters: list[Letter]) -> Rulings:
        return self._judge.rule(self._model, [letter.message for letter in letters])

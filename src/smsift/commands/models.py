from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from smsift.errors import InputError
from smsift.kafka.settings import KafkaSettings
from smsift.settings import argument, flag

if TYPE_CHECKING:
    from smsift.kafka.catalog import Catalog


@dataclass(frozen=True, kw_only=True)
class Options(KafkaSettings):
    """Publish, list, activate or roll back the models that workers follow."""

    action: Literal["publish", "list", "activate", "rollback"] = argument("what to do")
    target: str | None = argument("publish: a model file; activate: an id, or starter", None)
    json: bool = flag(False, "print the catalog as JSON")


def run(options: Options) -> int:
    import msgspec

    catalog = _act(options)
    if options.json:
        print(msgspec.json.encode(catalog).decode())
        return 0
    if options.action == "list":
        _print_table(catalog)
    else:
        print(f"Model {catalog.active} is active.")
    if catalog.suspended:
        print("Retraining is suspended until smsift retrain --resume.")
    return 0


def _act(options: Options) -> "Catalog":
    from smsift.kafka import model_topic, publishing
    from smsift.kernels.model import Model

    match options.action, options.target:
        case "list", None:
            return model_topic.read_catalog(options)
        case "rollback", None:
            return publishing.roll_back(options)
        case "publish", str(path):
            return publishing.publish_by_hand(options, Model.load(Path(path)))
        case "activate", str(model_id):
            return publishing.activate(options, model_id)
    needs = {"publish": "a model file", "activate": "a model's id"}
    raise InputError(f"smsift models {options.action} takes {needs.get(options.action, 'no id')}")


def _print_table(catalog: "Catalog") -> None:
    from smsift.kafka.catalog import STARTER

    rows = [("id", "state", "published", "origin")]
    for entry in reversed(catalog.models):
        origin = "by hand"
        if entry.made_from and not entry.by_hand:
            origin = f"{entry.root} + feedback before offset {entry.made_from.feedback_end}"
        rows.append((entry.id, _state(catalog, entry.id), entry.published, origin))
    rows.append((STARTER, _state(catalog, STARTER), "", "bundled"))
    for row in rows:
        print("{:<18}{:<16}{:<27}{}".format(*row))
    if catalog.withdrawn:
        print("Withdrawn feedback:", ", ".join(f"{a}-{b}" for a, b in catalog.withdrawn))


def _state(catalog: "Catalog", model_id: str) -> str:
    holders = {"active": catalog.active, "previous": "".join(catalog.earlier[-1:])}
    holders["root"] = catalog.root
    return ", ".join(state for state, holder in holders.items() if holder == model_id)

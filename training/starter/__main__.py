"""Rebuild the bundled model: python -m smsift.training.starter CORPUS_FOLDER."""

import argparse
from pathlib import Path

from smsift import kernels
from smsift.errors import SmsiftError
from smsift.kernels.model import STARTER_FILE
from smsift.training.progress import terminal_progress
from smsift.training.starter.build import read_sources, train_starter


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled starter model.")
    parser.add_argument("folder", type=Path, help="holds the corpora that the model card lists")
    try:
        sources = read_sources(parser.parse_args().folder)
    except (OSError, SmsiftError) as error:
        parser.error(str(error))
    with terminal_progress() as progress:
        model = train_starter(sources.values(), progress)
    model.save(Path(kernels.__file__).parent / "data" / STARTER_FILE)
    print(model.id, f"threshold {model.threshold:.4f}")


if __name__ == "__main__":
    main()

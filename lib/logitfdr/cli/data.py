"""Verify the Wisconsin table against its checksum, or against its source."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--refresh", action="store_true", help="download it from the UCI repository")
    parser.add_argument("--out", type=Path, metavar="FILE", help="with --refresh, where to save the download")
    parser.add_argument("--timeout", type=float, default=30, metavar="SECONDS", help="default: 30")


def run(arguments: argparse.Namespace) -> None:
    """Verify the table."""
    from ..datasets import load_wisconsin, refresh_wisconsin

    if arguments.refresh:
        refresh_wisconsin(arguments.out, arguments.timeout)
        print("The UCI repository's table matches the checksum.")
    elif arguments.out:
        raise ValueError("--out saves a download, so it needs --refresh.")
    else:
        X, y = load_wisconsin()
        print(f"The Wisconsin table matches its checksum: {len(X)} rows, {y.sum()} of them malignant.")

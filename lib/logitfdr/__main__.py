"""`python -m logitfdr`, the same as the `logitfdr` command."""

from .cli.main import main

raise SystemExit(main())

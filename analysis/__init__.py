"""The studies, imported as `logitfdr.analysis`. Among themselves they use relative imports."""

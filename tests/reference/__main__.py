"""Rewrites every generated file from the built binary."""

from reference.files import generated

for path, text in generated().items():
    path.write_text(text)

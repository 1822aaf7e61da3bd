import configparser

from tests.support.cli import REPOSITORY


def test_setup_cfg_lists_every_package():
    settings = configparser.ConfigParser()
    settings.read(REPOSITORY / "setup.cfg")
    folders = {path.parent for path in (REPOSITORY / "symcheck").rglob("*.py")}
    packages = {".".join(folder.relative_to(REPOSITORY).parts) for folder in folders}
    assert set(settings["options"]["packages"].split()) == packages | {"symcheck.specs"}

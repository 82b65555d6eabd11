import shutil
import subprocess
import zipfile


def test_the_wheel_holds_every_source_file(examples, tmp_path):
    root, copy = examples.parent, tmp_path / "copy"
    folders = {"nearkin": "nearkin"} | {name: f"nearkin/{name}" for name in ("flows", "schemas", "sql", "tasks")}
    for folder in folders:
        shutil.copytree(root / folder, copy / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(root / name, copy)
    (copy / "tasks/new").mkdir()
    (copy / "tasks/new/__init__.py").touch()
    expected = {
        f"{home}/{path.relative_to(copy / folder)}"
        for folder, home in folders.items()
        for path in (copy / folder).rglob("*")
        if path.is_file()
    }
    subprocess.run(["uv", "build", "--quiet"], cwd=copy, check=True)
    [wheel] = (copy / "dist").glob("*.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("nearkin/")} == expected

import shutil

import pytest


@pytest.fixture(scope="session")
def mvsa_folder(make_posts, tmp_path_factory):
    """93 posts in the official layout. The last three have opposite labels, and every second
    picture of the others is labelled neutral."""
    root = tmp_path_factory.mktemp("download") / "MVSA_Single"
    (root / "data").mkdir(parents=True)
    lines = ["ID\ttext,image"]
    for number, (text, image, label) in enumerate(zip(*make_posts(93).values(), strict=True), 1):
        (root / f"data/{number}.txt").write_text(f"{text} …\r\n", encoding="gb18030")
        shutil.copy(image, root / f"data/{number}.jpg")
        labels = f"{label},{label if number % 2 else 'neutral'}"
        lines.append(f"{number}\t" + (labels if number <= 90 else "positive,negative"))
    (root / "labelResultAll.txt").write_bytes("\r\n".join([*lines, ""]).encode())
    return root


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package of one module, with the given entry points, for this test alone."""

    def install(name, code, entry_points):
        info = tmp_path / "site" / f"{name}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(entry_points)
        (info.parent / f"{name}.py").write_text(code, encoding="utf-8")
        monkeypatch.syspath_prepend(info.parent)

    return install

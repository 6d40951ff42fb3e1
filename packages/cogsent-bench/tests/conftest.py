import shutil

import pytest


@pytest.fixture(scope="session")
def mvsa_folder(make_posts, tmp_path_factory):
    """93 posts in the official layout. The last three have opposite labels."""
    root = tmp_path_factory.mktemp("download") / "MVSA_Single"
    (root / "data").mkdir(parents=True)
    lines = ["ID\ttext,image"]
    for number, (text, image, label) in enumerate(zip(*make_posts(93).values(), strict=True), 1):
        (root / f"data/{number}.txt").write_text(f"{text} …\r\n", encoding="gb18030")
        shutil.copy(image, root / f"data/{number}.jpg")
        lines.append(f"{number}\t" + (f"{label},{label}" if number <= 90 else "positive,negative"))
    (root / "labelResultAll.txt").write_bytes("\r\n".join([*lines, ""]).encode())
    return root

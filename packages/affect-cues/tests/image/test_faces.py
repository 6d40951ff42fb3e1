import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from affect_cues import Face, InputError, Sources, cue_set, face_cues, find_faces, image_cues
from affect_cues.image.boxes import Box, upright
from affect_cues.image.face import EMOTIONS, load_finder, mean_emotions
from PIL import Image
from pytest import approx
from skimage import data

DEEPFACE = Sources(face="deepface")


def holds(face, x, y):
    left, top, right, bottom = face.box
    return left < x < right and top < y < bottom


def test_the_astronaut_smiles(astronaut):
    (face,) = find_faces(astronaut)
    assert holds(face, 0.435, 0.25)
    assert face.box[2] - face.box[0] == approx(0.2, abs=0.04)
    assert face.emotions["joy"] > 0.7
    assert sum(face.emotions.values()) == approx(1)
    assert face_cues(astronaut)["face_joy"] == approx(face.emotions["joy"])


def test_boxes_are_fractions_of_the_upright_picture(astronaut, encode):
    wide = cv2.resize(np.hstack([0 * astronaut, astronaut]), (2000, 1000))
    exif = Image.Exif()
    exif[274] = 6
    (face,) = find_faces(encode(np.rot90(wide), "JPEG", exif=exif))
    assert holds(face, (1 + 0.435) / 2, 0.25)


def test_faces_come_largest_first(astronaut):
    head = astronaut[:160, 60:220]
    picture = np.hstack([np.vstack([head, 0 * head]), cv2.resize(head, None, fx=2, fy=2)])
    large, small = find_faces(picture)
    assert large.area / small.area == approx(4, rel=0.25)
    assert holds(small, 0.165, 0.25)


def test_faces_are_averaged_by_area():
    none = dict.fromkeys(EMOTIONS, 0)
    faces = [Face((0, 0, 0.3, 0.5), none | {"joy": 1}), Face((0.5, 0, 1, 0.1), none | {"fear": 1})]
    assert list(mean_emotions(faces).values()) == approx([0, 0, 0.25, 0.75, 0, 0, 0])


@pytest.mark.parametrize("name", ["coffee", "brick", "rocket", "page"])
def test_no_face_gives_missing_values(name):
    assert np.isnan([*face_cues(getattr(data, name)()).values()]).all()


@pytest.fixture
def fresh_finder():
    load_finder.cache_clear()
    yield
    load_finder.cache_clear()


def test_damaged_weights_name_the_fix(monkeypatch, tmp_path, fresh_finder):
    (tmp_path / "face.onnx").write_bytes(bytes(100))
    monkeypatch.setattr("affect_cues.image.face_builtin.MODEL", tmp_path / "face.onnx")
    with pytest.raises(InputError, match="Reinstall affect-cues"):
        image_cues([])
    assert len(image_cues([None], groups=["chr", "str"])) == 1


def test_missing_deepface_names_the_extra(monkeypatch, fresh_finder):
    monkeypatch.setitem(sys.modules, "deepface", None)
    with pytest.raises(InputError, match=r"affect-cues\[deepface\]"):
        image_cues([], sources=DEEPFACE)


def test_the_real_deepface_with_stand_in_weights(monkeypatch, tmp_path, astronaut, fresh_finder):
    pytest.importorskip("deepface")
    onnx = pytest.importorskip("onnx")
    monkeypatch.setenv("DEEPFACE_HOME", str(tmp_path))
    monkeypatch.setenv("DEEPFACE_BACKEND_ENGINE", "onnx")
    weights = tmp_path / ".deepface" / "weights" / "facial_expression_model_weights.onnx"
    weights.parent.mkdir(parents=True)
    weights.write_bytes(bytes(100))
    with pytest.raises(InputError, match="did not load"):
        image_cues([], sources=DEEPFACE)

    constant = """<ir_version: 8, opset_import: ["" : 18]>
        stand_in (float[N, 48, 48, 1] faces) => (float[1, 7] out)
        { out = Constant <value = float[1, 7] {1, 2, 3, 4, 5, 6, 7}> () }"""
    onnx.save(onnx.parser.parse_model(constant), weights)
    table = image_cues([astronaut, np.zeros((99, 99, 3), np.uint8)], sources=DEEPFACE)
    assert table["n_faces"].tolist() == [1, 0]
    assert table.iloc[0, :7].tolist() == approx(np.arange(1, 8) / 28)
    assert not table.iloc[1, :7].any()
    assert holds(find_faces(astronaut, sources=DEEPFACE)[0], 0.435, 0.25)


@pytest.mark.parametrize(("degrees", "light"), [(35, 1), (-35, 1), (0, 0.2)])
def test_a_tilted_or_dark_face_is_found_and_still_smiles(astronaut, degrees, light):
    turn = cv2.getRotationMatrix2D((139, 80), degrees, 1)
    (face,) = find_faces(np.uint8(light * cv2.warpAffine(astronaut, turn, (320, 320))))
    assert holds(face, 0.435, 0.25)
    assert face.emotions["joy"] > 0.6


@pytest.mark.parametrize("shape", [(1, 1), (2, 9000), (9000, 3)])
def test_any_shape_is_searched(shape):
    assert find_faces(np.zeros(shape, np.uint8)) == []


def test_the_upright_square_undoes_a_tilt():
    pixels = np.zeros((100, 100), np.uint8)
    pixels[:, 50:] = 200  # the top of a head that is turned a quarter clockwise
    square = upright(pixels, Box(50, 50, 30, 40, np.pi / 2), 1, 4)
    assert square.tolist() == [[200] * 4] * 2 + [[0] * 4] * 2


def test_yunet_is_a_source(monkeypatch, tmp_path, astronaut):
    (file := tmp_path / "yunet.onnx").write_bytes(bytes(100))
    sources = Sources(detector=str(file))
    with pytest.raises(InputError, match="is not YuNet"):
        find_faces(astronaut, sources=sources)
    row = [110, 40, 60, 80, 125, 65, 155, 65, 140, 80, 128, 95, 152, 95, 0.9]  # as OpenCV documents
    model = SimpleNamespace(setInputSize=list, detect=lambda _: (1, np.array([row])))
    monkeypatch.setattr(cv2, "FaceDetectorYN", SimpleNamespace(create=lambda *_: model))
    (face,) = find_faces(astronaut, sources=sources)
    assert np.multiply(face.box, 320) == approx([110, 40, 170, 120])
    assert "+yunet." in cue_set(sources)

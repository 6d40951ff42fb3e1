import asyncio
import gzip
import io
import json
import os
import socket
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from copy import copy
from http.client import HTTPConnection
from pathlib import Path

import httpx2
import pandas as pd
import pytest
import uvicorn
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_models.app.cli import main
from cogsent_models.app.server import gate, listen, uploads
from cogsent_models.app.server.access import Access
from cogsent_models.app.server.worker import Worker
from fastapi import UploadFile
from fastapi.testclient import TestClient
from PIL import Image

TOKEN = "a-token-for-the-tests"
TEXT = {"text": "a lovely day"}


def png(size=(8, 8), mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size).save(file, "PNG")
    return file.getvalue()


def pictures(paths):
    return [("images", (Path(path).name, Path(path).read_bytes())) for path in paths]


def refusal(response):
    return response.status_code, response.json()["detail"]


def held(model):
    """The model, whose `score` notes each batch's size and waits while `free` is cleared."""
    model, score = copy(model), model.score
    model.sizes, model.free, model.busy = [], threading.Event(), threading.Event()
    model.free.set()

    def wait_and_score(cells, *rest):
        model.sizes.append(len(cells["text"]))
        model.busy.set()
        assert model.free.wait(60)
        return score(cells, *rest)

    model.score = wait_and_score
    return model


def test_concurrent_requests_each_get_what_predict_gives(serve, model, unseen):
    client = serve()
    expected = model.predict(unseen.texts, unseen.images)

    def ask(text, image):
        files = {"image": Path(image).read_bytes()}
        return client.post("/api/predict", data={"text": text}, files=files).json()

    with ThreadPoolExecutor(16) as pool:
        answers = pd.DataFrame(pool.map(ask, unseen.texts, unseen.images))
    assert expected["p_positive"].nunique() > 10
    assert answers["p_positive"].tolist() == pytest.approx(expected["p_positive"], abs=1e-5)
    for column in ("prediction", "status", "text_sentiment", "image_sentiment", "conflict"):
        assert answers[column].tolist() == expected[column].tolist()


def test_waiting_posts_form_batches_and_keep_their_own_status(model):
    slow = held(model)
    worker, text = Worker(slow), {"text": ["sad"]}
    slow.free.clear(), slow.busy.clear(), slow.sizes.clear()

    async def crowd():
        first = asyncio.create_task(worker.score(text))
        await asyncio.to_thread(slow.busy.wait)
        jobs = [text] * 30 + [text | {"image": [None]}] * 2 + [text] * 3
        others = [asyncio.create_task(worker.score(job)) for job in jobs]
        await asyncio.sleep(0)
        slow.free.set()
        return await asyncio.gather(first, *others)

    statuses = [results["status"].item() for results in asyncio.run(crowd())]
    assert slow.sizes == [1, 30, 2, 3]
    assert statuses == ["ok"] * 31 + ["no picture"] * 2 + ["ok"] * 3


def test_a_failure_of_the_model_is_answered_and_frees_the_queue(serve, model):
    broken = copy(model)
    client = serve(broken, queue=1)
    broken.score = lambda *posts: 1 / 0
    assert httpx2.post(f"{client.base_url}/api/predict", data=TEXT, trust_env=False).is_server_error
    del broken.score
    assert client.post("/api/predict", data=TEXT).status_code == 200


def test_a_bad_post_is_scored_from_what_it_has_or_refused(serve):
    client = serve()
    answer = client.post("/api/predict", data=TEXT, files={"image": b"no picture"}).json()
    assert answer["prediction"] and answer["image_sentiment"] is None
    assert answer["status"] == "picture format not recognised"
    for path in ("/api/predict", "/api/explain"):
        status, detail = refusal(client.post(path, files={"image": b"no picture"}))
        assert status == 422 and "not recognised" in detail
        status, detail = refusal(client.post(path, json=TEXT))
        assert status == 422 and "Send a form" in detail
    status, detail = refusal(client.post("/api/batch", data={"posts": '[{"txt": "a"}]'}))
    assert status == 422 and "posts.0.txt" in detail


def test_explain_gives_the_models_explanation(serve, model):
    client, why = serve(), model.explain(TEXT["text"], png())
    answer = client.post("/api/explain", data=TEXT, files={"image": png()}).json()
    assert answer.keys() == why.to_dict().keys()
    assert answer["probabilities"] == pytest.approx(why.probabilities, abs=1e-5)


def test_a_batch_keeps_its_order_past_one_chunk(serve, model, posts):
    texts, paths = [*posts.texts[:40], None], [*posts.images[:40], "gone.png"]
    named = [{"text": t, "image": Path(p).name} for t, p in zip(texts, paths, strict=True)]
    *answers, last = (
        serve()
        .post("/api/batch", data={"posts": json.dumps(named)}, files=pictures(paths[39::-1]))
        .json()
    )
    expected = model.predict(texts[:40], paths[:40])["p_negative"]
    assert [answer["p_negative"] for answer in answers] == pytest.approx(expected, abs=1e-5)
    assert (last["p_negative"], last["status"]) == (None, "no text; picture not uploaded")


def test_a_table_comes_back_as_predict_writes_it(serve, saved, unseen, tmp_path, monkeypatch):
    table, out, temporary = tmp_path / "posts.csv", tmp_path / "out.csv", tmp_path / "temporary"
    columns = {"id": "007", "Text ": ["=1+1", *unseen.texts[1:]], "image": unseen.images}
    pd.DataFrame(columns).to_csv(table, index=False, sep=";")
    CliRunner().invoke(main, ["predict", str(table), "-o", str(out), "--model", str(saved)])
    client = serve()
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    files = [("table", ("posts.csv", table.read_bytes())), *pictures(unseen.images)]
    response = client.post("/api/table", files=files)
    ours, theirs = (pd.read_csv(f, dtype={"id": str}) for f in (io.BytesIO(response.content), out))
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-5)
    assert ours.iloc[0, :2].tolist() == ["007", "'=1+1"]
    summary = json.loads(response.headers["CogSent-Summary"])
    assert summary["predictions"] == theirs["prediction"].value_counts().to_dict()
    assert not list(temporary.iterdir())


def test_the_page_is_offered_the_columns_that_the_command_would_take(serve):
    table = "Created At,Brand,Text\n2024-01-01,Acme,fine\n"
    found = serve().post("/api/columns", files={"table": ("posts.csv", table)}).json()
    assert (found["time"], found["group"], found["text"]) == ("Created At", "Brand", "Text")


def test_a_tables_fault_names_the_upload_and_the_field(serve):
    client = serve()
    files = {"table": ("mine.csv", "text\ncafé\n".encode("cp1252"))}
    status, detail = refusal(client.post("/api/table", files=files))
    assert status == 422 and detail.startswith("mine.csv") and " encoding cp1252" in detail
    fields = {"encoding": "cp1252", "format": "jsonl"}
    assert client.post("/api/table", files=files, data=fields).json()["text"] == "café"
    for name in ("a.xlsx", "a.parquet", "a.jsonl", "a.pdf", "a", "../a.csv"):
        assert client.post("/api/table", files={"table": (name, b"\0\1")}).status_code == 422


def test_no_path_or_address_in_a_request_is_touched(serve, tmp_path, monkeypatch):
    client, own = serve(), tmp_path / "private.png"
    own.write_bytes(png())
    touched, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **kw: touched.append(path) or stat(path, **kw))
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as other:
        names = [str(own), own.name, own.as_uri(), f"{listen.address(other)}/private.png"]
        for name in names:
            assert client.post("/api/predict", data={"image": name}).status_code == 422
        table = pd.DataFrame({"text": "sad", "image": [*names, "sent.png"]}).to_csv(index=False)
        files = [("table", ("t.csv", table)), ("images", ("sent.png", png()))]
        results = pd.read_csv(io.BytesIO(client.post("/api/table", files=files).content))
        status, detail = refusal(client.post("/api/table", files=files[:1]))
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert results["status"].tolist() == ["picture not uploaded"] * 4 + ["ok"]
    assert status == 422 and "opens no path" in detail
    assert not [path for path in touched if "private" in str(path)]


@pytest.mark.parametrize(
    ("names", "sent", "expected"),
    [
        (["img/a.jpg", None, "img/a.jpg"], ["a.jpg"], [0, None, 0]),
        (["C:\\Fotos\\Piñata.JPG"], ["x.jpg", "pin\u0303ata.jpg"], [1]),
        (["cats/1.jpg", "dogs/1.jpg"], ["all/dogs/1.jpg", "all/cats/1.jpg"], [1, 0]),
        (["cats/1.jpg", "dogs/1.jpg"], ["cats/1.jpg"], [0, uploads.NOT_UPLOADED]),
        (["cats/1.jpg", "dogs/1.jpg"], ["1.jpg"], [uploads.AMBIGUOUS] * 2),
        (["1.jpg", "old/1.jpg"], ["all/1.jpg", "all/old/1.jpg"], [0, 1]),
        (["1.jpg"], ["1.jpg", "1.jpg"], [uploads.AMBIGUOUS]),
        (["1.jpg"], ["cats/1.jpg", "dogs/1.jpg"], [uploads.AMBIGUOUS]),
    ],
)
def test_a_name_finds_its_own_upload_and_never_anothers(names, sent, expected):
    files = [UploadFile(io.BytesIO(), filename=name) for name in sent]
    found = [own[0] if own else None for own in uploads.match(names, files)]
    assert found == [files[n] if type(n) is int else n for n in expected]


@pytest.mark.parametrize(
    ("header", "value", "status", "cause"),
    [("Content-Length", "1000001", 413, "1 MB"), ("Transfer-Encoding", "chunked", 411, "Length")],
)
def test_a_body_is_refused_before_it_is_sent(serve, header, value, status, cause):
    url = serve(megabytes=1).base_url
    connection = HTTPConnection(url.host, url.port, timeout=60)
    connection.request("POST", "/api/predict", headers={header: value})
    response = connection.getresponse()
    assert response.status == status and cause in json.load(response)["detail"]
    connection.close()


def test_the_limits_on_pixels_posts_and_unpacked_size(serve):
    client = serve(megapixels=1, posts=2, megabytes=1)
    assert client.post("/api/predict", files={"image": png((1000, 1000))}).status_code == 200
    for large in (png((1001, 1000)), png((14_000, 14_000), "1")):
        status, detail = refusal(client.post("/api/predict", files={"image": large}))
        assert status == 413 and "1 megapixels" in detail
    named = {"posts": '[{"text": "sad", "image": "a"}, {}]'}
    answers = client.post("/api/batch", data=named, files={"images": ("a", large)}).json()
    assert answers[0]["prediction"] and "1 megapixels" in answers[0]["status"]

    packed = pd.DataFrame({"text": ["a" * 2_000_000]}).to_parquet()
    for path, request, cause in [
        ("batch", {"data": {"posts": "[{}, {}, {}]"}}, "limit of 2"),
        ("table", {"files": {"table": ("t.csv", "text\na\nb\nc\n")}}, "limit of 2"),
        ("table", {"files": {"table": ("t.parquet", packed)}}, "unpacks"),
    ]:
        status, detail = refusal(client.post(f"/api/{path}", **request))
        assert status == 413 and cause in detail


def test_large_forms_pass_up_to_the_stated_limits(serve):
    client = serve()
    for size, status in [(2**21, 200), (2**24, 400)]:
        assert client.post("/api/batch", data={"posts": "[]" + " " * size}).status_code == status
    files = [("table", ("t.csv", "image\n0\n")), *(("images", (str(n), b"")) for n in range(1100))]
    assert "picture file empty" in client.post("/api/table", files=files).text


@pytest.mark.parametrize("limits", [{"queue": 2}, {"megabytes": 1}])
def test_a_full_queue_gives_503_and_health_still_answers(serve, model, limits):
    slow = held(model)
    client = serve(slow, **limits)
    slow.free.clear()
    post = {"data": TEXT, "files": {"image": bytes(900_000)}}
    with ThreadPoolExecutor(3) as pool:
        asked = [pool.submit(client.post, "/api/predict", **post) for _ in range(3)]
        refused = next(as_completed(asked)).result()
        health = client.get("/health").json()
        slow.free.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert health["status"] == "ok" and limits.items() <= health["limits"].items()
    assert sorted(future.result().status_code for future in asked) == [200, 200, 503]


def test_other_web_pages_are_refused(serve):
    client = serve()
    port = client.base_url.port
    for headers, status in [
        ({"Origin": f"http://127.0.0.1:{port}"}, 200),
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}"}, 200),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
    ]:
        assert client.post("/api/predict", data=TEXT, headers=headers).status_code == status


def test_with_a_token_every_route_that_takes_posts_needs_it(serve):
    client = serve(token=TOKEN)
    paths = client.get("/openapi.json").json()["paths"]
    assert {path for path in paths if "get" in paths[path]} == {"/health"}
    for path in paths.keys() - {"/health"}:
        for value in (b"", TOKEN.encode(), f"Bearer {TOKEN}x".encode(), b"Bearer \xe9"):
            assert client.post(path, data=TEXT, headers={"Authorization": value}).status_code == 401
    headers = {"Authorization": f"Bearer {TOKEN}", "Host": "cogsent.test"}
    assert client.post("/api/predict", data=TEXT, headers=headers).status_code == 200
    assert TOKEN not in client.get("/").text + client.get("/health").text


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.test"])
def test_beyond_loopback_needs_a_token(host, monkeypatch):
    monkeypatch.setattr(listen, "listen", lambda *_: pytest.fail("It was about to bind."))
    result = CliRunner(env={"COGSENT_TOKEN": None}).invoke(main, ["serve", "--host", host])
    assert result.exit_code == 1 and "COGSENT_TOKEN" in result.output
    assert Access(host, TOKEN).token == TOKEN
    with pytest.raises(InputError, match="16 or more"):
        Access(host, "short")


def test_a_busy_port_and_a_missing_extra_name_the_fix(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1 and "another --port" in result.output
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install "cogsent-models[serve]"' in CliRunner().invoke(main, ["serve"]).output


@pytest.mark.parametrize("flags", [[], ["--cache"]])
def test_the_command_keeps_nothing_of_a_post_unless_asked(saved, tmp_path, monkeypatch, flags):
    def stored():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(server, sockets):
        before, client = stored(), TestClient(server.config.app, "http://localhost")
        assert sockets[0].getsockname()[0] == "127.0.0.1"
        for path in ("/api/predict", "/api/explain"):
            assert client.post(path, data=TEXT, files={"image": png()}).status_code == 200
        assert (stored() != before) == bool(flags)

    monkeypatch.setattr(uvicorn.Server, "run", run)
    arguments = ["serve", "--port", "0", "--model", str(saved), *flags]
    runner = CliRunner(env={"COGSENT_CACHE": str(tmp_path)})
    assert "http://127.0.0.1:" in runner.invoke(main, arguments, catch_exceptions=False).output


def test_a_picture_under_the_wrong_name_is_not_ignored(serve):
    response = serve().post("/api/predict", data=TEXT, files={"images": png()})
    assert response.status_code == 422 and "no field 'images'" in response.json()["detail"]


def test_several_pictures_by_each_route(serve, model, unseen):
    client, (sad, plain) = serve(), unseen.images[:2]
    expected = pytest.approx(model.predict(images=[sad])["p_negative"][0], abs=1e-5)
    files = pictures([plain, sad])
    one = client.post("/api/predict", files=[("image", file) for _, file in files]).json()
    posts = json.dumps([{"image": ["x/1.png", "x/0.png"]}, {"image": "x/1.png;x/0.png"}])
    many = client.post("/api/batch", data={"posts": posts}, files=files).json()
    assert [answer["p_negative"] for answer in (one, *many)] == [expected] * 3


def test_a_compressed_export_whose_addresses_are_never_fetched(serve):
    client = serve(megabytes=1)
    feed = [{"post": {"title": "a sad", "body": "day", "image": "http://a.invalid/a.png"}}]
    files = {"table": ("feed.json.gz", gzip.compress(json.dumps({"feed": feed}).encode()))}
    assert "Try text_column post." in refusal(client.post("/api/table", files=files))[1]
    data = {"text_column": ["post.title", "post.body"], "format": "json"}
    assert (
        "image_column post.image" in refusal(client.post("/api/table", data=data, files=files))[1]
    )
    [row] = client.post("/api/table", data=data | {"texts_only": "true"}, files=files).json()
    assert (row["post"], row["status"]) == (feed[0]["post"], "ok")
    data |= {"image_column": "post.image", "download": "true"}
    assert (
        "opens no path or address" in refusal(client.post("/api/table", data=data, files=files))[1]
    )
    bomb = {"table": ("a.csv.gz", gzip.compress(b"text\n" * 10**6))}
    assert client.post("/api/table", files=bomb).status_code == 413


def test_an_x_archives_pictures_are_found_by_their_address(serve):
    posts = json.dumps([{"text": ["so ", {"text": "sad"}], "image": "https://a.invalid/m/F-b.png"}])
    files = [("images", ("tweets_media/16-F-b.png", png()))]
    assert (
        serve().post("/api/batch", data={"posts": posts}, files=files).json()[0]["status"] == "ok"
    )


def test_pictures_inside_an_uploaded_table(serve):
    table = pd.DataFrame({"image": [{"bytes": png(), "path": None}, {"bytes": None, "path": "a"}]})
    files = [("table", ("a.parquet", table.to_parquet())), ("images", ("a", png()))]
    rows = serve().post("/api/table", data={"format": "json"}, files=files).json()
    assert [row["status"] for row in rows] == ["ok", "ok"]


def test_a_stalled_upload_gives_up_its_place(serve, monkeypatch):
    monkeypatch.setattr(gate, "SILENCE", 0.2)
    client = serve(queue=1)
    stalled = HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    stalled.request("POST", "/api/predict", b"text=a", kind | {"Content-Length": "2000"})
    assert stalled.getresponse().status == 408
    assert client.post("/api/predict", data=TEXT).status_code == 200


@pytest.mark.parametrize("cell", ["a" * 100_000, [{"text": "a" * 100_000}]], ids=["flat", "nested"])
def test_a_small_parquet_file_of_one_repeated_value_is_refused(serve, cell):
    table = pd.DataFrame({"text": [cell] * 50}).to_parquet()
    assert len(table) < 20_000
    response = serve(megabytes=1).post("/api/table", files={"table": ("a.parquet", table)})
    assert response.status_code == 413


def test_texts_under_another_name_are_not_left_out(serve):
    files = [("table", ("a.csv", b"Tweet,image\nawful,a.png\n")), ("images", ("a.png", png()))]
    assert "Try text_column Tweet" in refusal(serve().post("/api/table", files=files))[1]

from pathlib import Path

import pytest
from affect_cues import InputError
from cogsent_bench import folds, read_dataset, speaker_folds


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def earlier(posts):
    return [[post["text"] for post in turn.earlier] for turn in posts.conversations]


@pytest.mark.parametrize(
    ("name", "actors", "kept", "others", "labels"),
    [
        (
            "ravdess",
            ["01", "02", "03", "24"],
            ["Actor_{0}/01-01-05-02-01-01-{0}.mp4", "Actor_{0}/03-01-02-01-01-01-{0}.wav"],
            ["Actor_{0}/03-01-05-02-01-01-{0}.wav", "song/03-02-01-01-01-01-{0}.wav"],
            ["angry", "calm"],
        ),
        (
            "crema-d",
            ["1001", "1002", "1091"],
            ["VideoFlash/{}_DFA_ANG_XX.flv", "AudioWAV/{}_IEO_SAD_HI.wav"],
            ["AudioWAV/{}_DFA_ANG_XX.wav", "AudioMP3/{}_IEO_SAD_HI.mp3"],
            ["anger", "sad"],
        ),
        (
            "savee",
            ["DC", "JE", "JK", "KL"],
            ["AudioVisualClip/{}/a1.avi", "AudioData/{}/sa01.wav", "ALL/{}_su15.wav"],
            ["AudioData/{}/a01.wav", "AudioData/{}/Info.txt"],
            ["anger", "sadness", "surprise"],
        ),
    ],
)
def test_acted_sets_keep_each_take_once_and_each_actor_in_one_part(
    tmp_path, name, actors, kept, others, labels
):
    with pytest.raises(InputError, match="no file such as"):
        read_dataset(name, tmp_path)
    write(tmp_path, {own.format(actor): "" for own in kept + others for actor in actors})
    dataset = read_dataset(name, tmp_path)
    files = [Path(own).relative_to(tmp_path).as_posix() for own in dataset.posts.videos]
    assert files == [own.format(actor) for actor in actors for own in kept]
    assert dataset.posts.labels == labels * len(actors)
    splits = list(speaker_folds(dataset.posts, dataset.speakers, len(actors)))
    for split in (dataset.split, *splits):
        parts = [{dataset.speakers[row] for row in part.rows} for part in split]
        assert sorted(actor for part in parts for actor in part) == actors
    assert [row for own in splits for row in own.test.rows] == dataset.posts.rows


def test_meld_keeps_its_dialogues_apart(tmp_path):
    header = "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\n"
    rows = "1,{0} hi,A,joy,,0,0\n2,{0} no,B,anger,,0,1\n3,{0} so,B,joy,,1,0\n"
    parts = ("train", "dev", "test")
    write(tmp_path, {f"MELD.Raw/{own}_sent_emo.csv": header + rows.format(own) for own in parts})
    dataset = read_dataset("meld", tmp_path)
    assert "video" not in dataset.posts.cells
    assert earlier(dataset.split.test) == [[], ["test hi"], []]
    for split in folds(dataset.posts, 3, 0):
        names = [{turn.conversation for turn in part.conversations} for part in split]
        assert sum(map(len, names)) == 6
    (tmp_path / "MELD.Raw/train_splits").mkdir()
    assert (
        read_dataset("meld", tmp_path).split.train.videos[1].endswith("train_splits/dia0_utt1.mp4")
    )


def test_iemocap_has_its_turns_in_the_order_of_time(tmp_path):
    for n in (1, 2, 3):
        name, place = f"Ses0{n}F_impro01", f"IEMOCAP_full_release/Session{n}/dialog"
        rated = (
            f"% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]\n\n"
            f"[6.2901 - 8.2357]\t{name}_F000\tneu\t[2.5000, 2.5000, 2.5000]\n"
            f"C-E2:\tNeutral;\t()\n\n"
            f"[14.8872 - 18.0175]\t{name}_F001\tfru\t[2.5000, 2.5000, 2.5000]\n\n"
            f"[7.5712 - 10.4750]\t{name}_M000\txxx\t[2.5000, 2.0000, 2.5000]\n"
        )
        said = "".join(
            f"{name}_{turn} [006.2901-008.2357]: {words}\r\n"
            for turn, words in (("F000", "Hello."), ("M000", "Forms?"), ("F001", "Again!"))
        )
        write(tmp_path, {f"{place}/EmoEvaluation/{name}.txt": rated})
        write(tmp_path, {f"{place}/transcriptions/{name}.txt": said})
    train, valid, test = read_dataset("iemocap", tmp_path).split
    assert test.labels == train.labels == valid.labels == ["neutral", "frustration"]
    assert earlier(test) == [[], ["Hello.", "Forms?"]]
    assert test.videos[1].endswith("Session3/sentences/wav/Ses03F_impro01/Ses03F_impro01_F001.wav")


@pytest.mark.parametrize("name", ["cmu-mosi", "cmu-mosei"])
def test_the_clips_of_a_video_are_a_conversation(tmp_path, name):
    table = (
        "video_id,clip_id,text,label,label_T,label_A,label_V,annotation,mode\n"
        "v,11,last,-0.5,,,,Negative,train\nv,2,plain,0.0,,,,Neutral,train\n"
        "v,1,first,2.4,,,,Positive,train\n-w,1,a,1,,,,Positive,valid\nx,1,b,1,,,,Positive,test\n"
    )
    write(tmp_path, {"label.csv": table, "Raw/v/1.mp4": ""})
    train = read_dataset(name, tmp_path).split.train
    assert (train.labels, earlier(train)) == (["positive", "negative"], [[], ["first", "plain"]])
    assert train.videos[1].endswith("Raw/v/11.mp4")

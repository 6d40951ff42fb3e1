"""The model that `load` and `train` give."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from affect_cues import MOST_TURNS, Turn

from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.streams.stream import CONVERSATION

if TYPE_CHECKING:
    from cogsent_models.app.views.explanation import Explanation

# Explaining and exporting are imported late, so that a first prediction does not wait for them.


class Model(TorchPredictor):
    """What `load` and `train` give."""

    def explain(
        self,
        text: str | None = None,
        image: Any = None,
        video: Any = None,
        *,
        earlier: Sequence[str | Mapping[str, Any]] = (),
        tag: str | None = None,
        **others: Any,
    ) -> "Explanation":
        """Why one post gets its answer.

        `image` is a path, bytes, a Pillow image or an array, or a list of the post's pictures.
        `video` is the path or the bytes of a video or a sound file. `earlier` has the turns
        before it in its conversation, each as a text or as a dict with "text", "image" or "video".
        For a model of tags, `tag` names the one to explain, in place of the likeliest.
        """
        from cogsent_models.app.views.explanation import Explanation
        from cogsent_models.explanation.explain import explain

        clip = {} if video is None else {"video": video}
        if earlier:
            turns = [earlier] if isinstance(earlier, str) else earlier
            posts = ({"text": own} if isinstance(own, str) else own for own in turns)
            others[CONVERSATION] = Turn("", tuple(posts)[-MOST_TURNS:])
        post = {"text": text, "image": image, **clip, **others}
        return Explanation(**vars(explain(self, post, tag)))

    def export(self, path: str | PathLike[str]) -> None:
        """Write the model and its encoders as ONNX into a new folder, which loads with no torch."""
        from cogsent_models.model.exporting import export

        export(self, path)

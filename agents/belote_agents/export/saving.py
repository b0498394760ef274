"""`save_policy`."""

import os
from pathlib import Path
from typing import Any

from belote_agents.export.checking import answers_of, check_choices
from belote_agents.export.tasks import Learned, Stated, learned_by_module
from belote_agents.networks.onnx_policy import Behaviour, OnnxPolicy, is_policy, runtime
from belote_agents.networks.outputs import Output, Span
from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import is_onnx
from belote_env import Encoding
from belote_env.extras import import_extra
from belote_env.game.rules import RulesLike
from belote_env.storage.files import require_folder, write_atomically


def save_policy(
    model: Any,
    path: str | os.PathLike[str],
    encoding: Encoding | None = None,
    *,
    output: Output = None,
    temperature: float = 0.0,
    memory: Any = None,
    memory_lasts: Span = "episode",
    rules: RulesLike | None = None,
    learn: str | None = None,
    fallback: str | os.PathLike[str] | None = None,
    normalizer: Any = None,
    overwrite: bool = False,
) -> Path:
    """Write a model as one ONNX file, which is then a spec like any other, and return its path.

    The file is written only once it has made the model's own choices in about 1,500 positions. A MaskablePPO knows
    its encoding, rules, part and fallback from the environment that it learned in, so they can be left out.

    Args:
        model: A MaskablePPO; a PyTorch module from float observations to action scores or a `Categorical`, alone or
            first in a tuple; or an ONNX graph from any framework, as a path or an `onnx.ModelProto`.
        path: Where to write it. The name ends in `.onnx`.
        encoding: What the model learned on.
        output: Whether the scores are `"logits"` or `"probabilities"`. Without it, the file can play its best action,
            but cannot sample or guide a search.
        temperature: Above zero, the file samples its actions, unless its spec gives another temperature.
        memory: One seat's memory at the start of an episode, as an array or a tuple of arrays. The model then takes
            `(observations, memory)` and returns `(scores, memory)`. A graph has an input and an output for each array.
        memory_lasts: `"deal"` starts the memory afresh with each deal of a match, for a model that learned on deals.
        rules: What it learned under. If they are of contrée without `no_trump`, the file never bids no-trump or
            all-trump.
        learn: `"bidding"` or `"play"`, if it learned that part alone.
        fallback: The spec of the bot that did the other part. The file carries a built-in bot or a policy. After
            learning beside any other, it plays only as half of a pair.
        normalizer: The `VecNormalize` that a loaded MaskablePPO learned under, which its `.zip` leaves out; or
            `False` if no observations were normalised.
        overwrite: Replace a file of that name.
    """
    path = Path(path)
    if not is_onnx(path):
        raise ValueError(f"The name {path} must end in .onnx, which tells the kind of policy.")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} already exists. Choose another name, or pass overwrite=True to replace it.")
    require_folder(path)
    runtime()
    stated = Stated(encoding, rules, learn, fallback)
    behaviour = Behaviour.checked(output, temperature, memory, memory_lasts)
    if (graph := _foreign_graph(model)) is not None:
        if normalizer:
            raise ValueError("normalizer is for a Stable-Baselines3 model. Have a graph normalise its own input.")
        policy, epsilon = _policy(graph, learned := learned_by_module(stated), behaviour), 0.0
        answers = answers_of(
            lambda states, given: policy.step(states[:, : learned.encoding.size], given),
            learned.encoding,
            learned.rules,
            behaviour.memory,
            behaviour.output,
        )
    else:
        import_extra("onnxscript", "onnx", "save_policy")
        import_extra("torch", "train,onnx", "save_policy")
        from belote_agents.export.models import model_of
        from belote_agents.export.torch_graphs import exported

        found = model_of(model, stated, normalizer, memory)
        graph, behaviour, answers, epsilon = exported(found, behaviour)
        policy = _policy(graph, found.learned, behaviour)
    check_choices(policy, answers, epsilon)
    write_atomically(path, policy.content, replace=overwrite)
    return path


def _foreign_graph(model: Any) -> bytes | None:
    """With the weights that it keeps in files beside it, as large exports do."""
    onnx = import_extra("onnx", "onnx", "save_policy")
    if isinstance(model, str | os.PathLike) and is_onnx(source := Path(model)):
        if not source.is_file():
            raise FileNotFoundError(f"There is no file {source}. Check the path.")
        try:
            model = onnx.load(source)
        except Exception as error:  # The error's type belongs to protobuf, which is not ours to import.
            raise ValueError(f"{source} is damaged or is not an ONNX file ({error}). Export it again.") from error
    if not isinstance(model, onnx.ModelProto):
        return None
    if is_policy(model):
        raise ValueError(
            "This graph is a policy already, and saving it again would lose what its header says. Save its model "
            "again, or sample from it with the spec FILE:temperature=1."
        )
    return bytes(model.SerializeToString())


def _policy(graph: bytes, learned: Learned, behaviour: Behaviour) -> OnnxPolicy:
    try:
        policy = OnnxPolicy.of(graph, *learned, behaviour)
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise ValueError(f"The model was not written: {cause}. from_function can still enter it.") from error
    PolicyAgent(policy)  # It refuses a temperature with no output.
    return policy

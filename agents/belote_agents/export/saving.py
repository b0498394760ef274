"""`save_policy`."""

import copy
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from belote_agents.networks.onnx_policy import INPUT, OnnxPolicy, runtime
from belote_agents.networks.policy_file import is_onnx
from belote_env import Encoding
from belote_env.engine.state import Array
from belote_env.extras import import_extra
from belote_env.game.rules import RulesLike
from belote_env.storage.files import require_folder, write_atomically


def save_policy(
    model: Any,
    path: str | os.PathLike[str],
    encoding: Encoding | None = None,
    *,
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
        model: A MaskablePPO, or a PyTorch module from float observations to action scores, probabilities or a
            `Categorical`, alone or first in a tuple.
        path: Where to write it. The name ends in `.onnx`.
        encoding: What the model learned on.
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
    import_extra("onnxscript", "onnx", "save_policy")
    torch = import_extra("torch", "train,onnx", "save_policy")
    from belote_agents.export.checking import check_choices, live_scores, sample_positions
    from belote_agents.export.models import Logits, model_of
    from belote_agents.export.tasks import Stated

    found = model_of(model, Stated(encoding, rules, learn, fallback), normalizer)
    learned = found.learned
    states, masks = sample_positions(learned.encoding, learned.rules)
    with _evaluating(found.module), torch.no_grad():
        expected, are_chances = live_scores(found, states, masks)
        kinds = {weight.dtype for weight in found.module.parameters() if weight.is_floating_point()} - {torch.float32}
        single = copy.deepcopy(found.module).float() if kinds else found.module  # Other precisions lack many operators.
        graph = _graph(Logits(single).eval() if are_chances else single, states[:3, : learned.encoding.size].copy())
    try:
        policy = OnnxPolicy.of(graph.SerializeToString(), *learned)
    except ValueError as error:
        raise ValueError(f"The exported model was not written: {error}. from_function can still enter it.") from error
    check_choices(policy, states, masks, expected, max((torch.finfo(kind).eps for kind in kinds), default=0))
    write_atomically(path, policy.content, replace=overwrite)
    return path


@contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """Dropout and the like are off inside, and every layer is as it was afterwards."""
    modes = {layer: layer.training for layer in module.modules()}
    module.eval()
    try:
        yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def _graph(module: Any, example: Array) -> Any:
    import torch

    names: dict[str, Any] = {"input_names": [INPUT], "output_names": ["scores"]}
    batches = ({0: torch.export.Dim("batch")},)
    try:
        with _quiet(), _distributions_unchecked():
            program = torch.onnx.export(
                module, (torch.from_numpy(example),), dynamic_shapes=batches, verbose=False, **names
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ValueError(f"PyTorch cannot export this model ({cause}). from_function can still enter it.") from error
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with the paths of the author's files.
    return program.model_proto


@contextmanager
def _distributions_unchecked() -> Iterator[None]:
    """A distribution's check of its arguments branches on their values, which no graph can do."""
    from torch.distributions import Distribution

    before = Distribution._validate_args  # noqa: SLF001 - It has a setter and no getter.
    Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        Distribution.set_default_validate_args(before)


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns about its own internals. The check of the result is what counts."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)

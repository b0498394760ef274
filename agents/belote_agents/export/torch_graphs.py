"""From a PyTorch model to an ONNX graph."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.distributions import Distribution

from belote_agents.export.checking import Answers, answers_of
from belote_agents.export.models import Model
from belote_agents.networks.onnx_policy import Behaviour


def exported(model: Model, behaviour: Behaviour) -> tuple[bytes, Behaviour, Answers, float]:
    """Its graph, with any output that it names itself, its live answers, and the precision of its numbers."""
    learned, module = model.learned, model.module
    with _evaluating(module), torch.no_grad():
        answers = answers_of(model.live, learned.encoding, learned.rules, behaviour.memory, None)
        behaviour = behaviour._replace(output="logits" if module.gives_logits else behaviour.output)
        if behaviour.output == "probabilities":
            answers = answers_of(model.live, learned.encoding, learned.rules, behaviour.memory, behaviour.output)
        kinds = {weight.dtype for weight in module.parameters() if weight.is_floating_point()} - {torch.float32}
        single = copy.deepcopy(module).float() if kinds else module  # Other precisions lack many operators.
        graph = _graph(single, [torch.tensor(rows[:3]) for rows in (answers.observations, *answers.before)])
    return graph.SerializeToString(), behaviour, answers, max((torch.finfo(kind).eps for kind in kinds), default=0)


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[None]:
    """Dropout and the like are off inside, and every layer is as it was afterwards."""
    modes = {layer: layer.training for layer in module.modules()}
    module.eval()
    try:
        yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def _graph(module: nn.Module, examples: list[torch.Tensor]) -> Any:
    observations, *memory = examples
    names, batch = [f"memory_{number}" for number in range(len(memory))], {0: torch.export.Dim("batch")}
    try:
        with _quiet(), _distributions_unchecked():
            program = torch.onnx.export(
                module,
                (observations, memory),
                dynamic_shapes=(batch, [batch] * len(memory)),
                input_names=["observations", *names],
                output_names=["scores", *(f"next_{name}" for name in names)],
                verbose=False,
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

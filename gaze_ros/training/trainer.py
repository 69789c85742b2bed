"""The training loop, for any network: resumable, on CPUs or GPUs, alone or under torchrun."""

import os
import pickle
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, Dataset, default_convert
from tqdm import tqdm

from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing
from gaze_ros.training.muon import Muon
from gaze_ros.training.recipe import Recipe

_CHECKPOINT_VERSION = 1
_SAVE_EVERY_S = 60.0


@dataclass(frozen=True)
class Progress:
    """How a run went: the recent mean of each loss term, and its speed."""

    losses: dict[str, float]
    pictures_per_second: float
    loader_share: float
    """The share of the time spent waiting for examples."""


def is_leader() -> bool:
    """Whether this process writes the files. Under torchrun only one does."""
    return os.environ.get("RANK", "0") == "0"


def share_out_cores(device: str) -> int:
    """How many loader processes keep this device fed. On a CPU, torch gets the other cores."""
    cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    workers = min(cores - 1, 16) if device == "cuda" else min(cores - 1, -(-cores // 3))
    torch.set_num_threads(max(cores - workers, 1))
    return max(workers, 0)


@contextmanager
def process_group(device: str) -> Iterator[None]:
    """Join the other processes that torchrun started, if it did."""
    if "WORLD_SIZE" not in os.environ:
        yield
        return
    if device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    # The others wait while the leader evaluates a fold.
    distributed.init_process_group(
        "nccl" if device == "cuda" else "gloo", timeout=timedelta(hours=2)
    )
    try:
        yield
    finally:
        distributed.destroy_process_group()


def train(
    loss: nn.Module,
    examples: Dataset[Any],
    recipe: Recipe,
    *,
    checkpoint: Path,
    identity: Mapping[str, Any],
    device: str = "cpu",
    workers: int = 0,
    after_step: Callable[[int], None] = lambda _: None,
) -> Progress:
    """Minimise the sum of the terms that `loss` returns, going on from `checkpoint` if it exists.

    `identity` describes the network and the data: a checkpoint of another run is refused.
    `after_step` gets the number of steps done. Examples with `__getitems__` come as whole batches.
    """
    shared = distributed.is_initialized()
    rank, processes = (distributed.get_rank(), distributed.get_world_size()) if shared else (0, 1)
    if recipe.batch % processes:
        raise InputError(f"the batch of {recipe.batch} must be a multiple of {processes} processes")
    layout = torch.channels_last
    loss.train().to(device, memory_format=layout)  # type: ignore[call-overload]
    optimisers = _optimisers(loss, recipe)
    scaler = torch.amp.GradScaler(device, enabled=device == "cuda")
    parts: list[Any] = [loss, scaler, *optimisers]
    run = {"version": _CHECKPOINT_VERSION, **identity, **asdict(recipe)}
    first, losses = _resume(checkpoint, run, parts)
    model = nn.parallel.DistributedDataParallel(loss) if processes > 1 else loss
    loader = DataLoader(
        examples,
        batch_size=recipe.batch // processes,
        sampler=range(first * recipe.batch + rank, recipe.steps * recipe.batch, processes),
        collate_fn=default_convert if hasattr(examples, "__getitems__") else None,
        num_workers=workers,
        multiprocessing_context="spawn" if workers else None,
        pin_memory=device == "cuda",
    )
    bar = tqdm(loader, initial=first, total=recipe.steps, unit="step", disable=bool(rank) or None)
    started = saved = idle_since = time.monotonic()
    waited = 0.0
    for step, batch in enumerate(bar, start=first):
        if step == first:  # The loaders' start is no part of the pace.
            started = idle_since = time.monotonic()
        waited += time.monotonic() - idle_since
        with torch.autocast(device, torch.float16, enabled=device == "cuda"):
            terms = model(
                {name: part.to(device, non_blocking=True) for name, part in batch.items()}
            )
        total = torch.stack(list(terms.values())).sum()
        if not total.isfinite():
            raise InputError(f"the loss is {total.item()} at step {step}: lower the learning rate")
        if recipe.l1_penalty:
            total = total + recipe.l1_penalty * sum(w.abs().sum() for w in loss.parameters())
        _descend(total, loss, optimisers, scaler, recipe.learning_rate_at(step))
        for name, term in terms.items():
            mean = losses.get(name, 0.0)
            losses[name] = mean + (term.item() - mean) / min(step + 1, 100)
        bar.set_postfix(losses, refresh=False)
        after_step(step + 1)
        if not rank and (time.monotonic() - saved > _SAVE_EVERY_S or step + 1 == recipe.steps):
            states = [part.state_dict() for part in parts]
            with replacing(checkpoint) as scratch:
                torch.save(
                    {"run": run, "step": step + 1, "losses": losses, "states": states}, scratch
                )
            saved = time.monotonic()
        idle_since = time.monotonic()
    elapsed = time.monotonic() - started
    return Progress(losses, (recipe.steps - first) * recipe.batch / elapsed, waited / elapsed)


def _descend(
    total: Tensor,
    model: nn.Module,
    optimisers: list[torch.optim.Optimizer],
    scaler: torch.amp.GradScaler,
    learning_rate: float,
) -> None:
    model.zero_grad()
    scaler.scale(total).backward()
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = learning_rate
        scaler.step(optimiser)
    scaler.update()


def _optimisers(model: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    rate, decay = recipe.learning_rate, recipe.weight_decay
    if plain := {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}.get(recipe.optimiser):
        return [plain(model.parameters(), rate, weight_decay=decay)]
    # Muon suits hidden matrices. Adam takes the rest: scales, biases and the few-row outputs.
    matrices = [w for w in model.parameters() if w.ndim > 1 and len(w) >= 24]
    rest = [w for w in model.parameters() if w.ndim == 1 or len(w) < 24]
    return [Muon(matrices, rate, decay), torch.optim.Adam(rest, rate, betas=(0.9, 0.99))]


def _resume(
    checkpoint: Path, run: Mapping[str, Any], parts: list[Any]
) -> tuple[int, dict[str, float]]:
    state = None
    if is_leader() and checkpoint.exists():
        try:
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError) as error:
            raise InputError(f"{checkpoint} is damaged: delete it to start again") from error
    if distributed.is_initialized():
        shared = [state]  # Other machines need not see the leader's disk.
        distributed.broadcast_object_list(shared)
        state = shared[0]
    if state is None:
        return 0, {}
    if changed := [name for name, value in run.items() if state["run"].get(name) != value]:
        raise InputError(
            f"{checkpoint} is from a run with another {', '.join(changed)}: repeat that run's "
            "command to resume it, or choose another output"
        )
    for part, saved in zip(parts, state["states"], strict=True):
        part.load_state_dict(saved)
    return state["step"], state["losses"]

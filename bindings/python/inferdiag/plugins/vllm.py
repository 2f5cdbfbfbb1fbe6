"""The plugin for vLLM's entry-point group `vllm.general_plugins`."""

# ruff: noqa: ANN401 (the engine's types are not at hand)

from __future__ import annotations

import functools
import importlib
import logging
import multiprocessing
import sys
from typing import Any

from .. import _hook_safety
from . import _launch, _monitor

_ARGUMENTS_MODULE = "vllm.engine.arg_utils"

_logger = logging.getLogger("vllm.inferdiag")


def register() -> None:
    """vLLM calls this in each of its processes. It must not raise, because that would stop the launch."""
    engine = _monitor.Engine(
        package="vllm",
        logger=_logger,
        ready=r"init engine \(profile|Application startup complete",
        failed=r"(?:EngineCore|WorkerProc) (?:failed|encountered a fatal error)|Engine background task failed"
        r"|(?:Engine core|Worker) proc \S+ died unexpectedly|.{0,30}engine core exited unexpectedly"
        r"|\w*LLMEngine (?:is already dead|has failed)",
        stopping=r"Shutting down FastAPI HTTP server|\[shutdown\] API server: shutdown triggered"
        r"|Received (?:%d signal|KeyboardInterrupt)",
        relay_modules=r"vllm\.(?:v1\.engine\.(?:core_client|utils)|v1\.utils|(?:v1\.)?executor|engine\.multiprocessing"
        r"|model_executor\.models\.registry|engine\.arg_utils)",
        is_helper=_is_model_inspector,
        is_front_end=lambda: multiprocessing.current_process().name.startswith("ApiServer"),
        silent_children="EngineCore",
    )
    _monitor.start(engine, _wrap_config_creation)


def _is_model_inspector() -> bool:
    spec = getattr(sys.modules.get("__main__"), "__spec__", None)
    return spec is not None and spec.name == "vllm.model_executor.models.registry"


def _wrap_config_creation(monitor: _monitor.LaunchMonitor) -> None:
    """Wraps create_engine_config(), because no public hook gives the resolved config before the weights load."""
    if _ARGUMENTS_MODULE not in sys.modules and (_monitor.is_child() or _is_model_inspector()):
        return  # This process launches nothing, and the import is slow.
    engine_args = importlib.import_module(_ARGUMENTS_MODULE).EngineArgs
    create = engine_args.create_engine_config

    @functools.wraps(create)
    def create_engine_config(self: Any, *args: Any, **kwargs: Any) -> Any:
        command = resolved = None
        with _hook_safety.errors_as_warnings(_logger, "read the engine's arguments"):
            words = [*_command(self), *(["--headless"] if kwargs.get("headless") else [])]
            if monitor.begin_launch(words):
                command = words
        config = create(self, *args, **kwargs)
        if command:
            with _hook_safety.errors_as_warnings(_logger, "read the engine's config"):
                resolved = _resolved(config)
        if command and resolved:
            _launch.check("vllm", command, resolved, _logger)
        return config

    engine_args.create_engine_config = create_engine_config


def _command(engine_args: object) -> list[str]:
    """Rebuilds the command, with the model first because some releases accept it only there."""
    flags = sorted(_launch.flags(engine_args), key=lambda word: not word.startswith("--model="))
    return ["vllm", "serve", *(word.removeprefix("--model=") for word in flags)]


def _resolved(config: Any) -> _launch.Resolved:
    model, parallel = config.model_config, config.parallel_config
    backends = (parallel.distributed_executor_backend, getattr(parallel, "data_parallel_backend", None))
    return _launch.Resolved(
        model=model.model,
        hf_config=model.hf_config,
        is_overridden=bool(getattr(model, "hf_overrides", None) or getattr(model, "hf_config_path", None)),
        device_type=config.device_config.device_type,
        is_local="ray" not in backends,
        facts={
            "dtype": str(model.dtype).removeprefix("torch."),
            "quantization": model.quantization,
            # With -1, vLLM reduces the context to what fits after the weights have loaded.
            "context": None if getattr(model, "original_max_model_len", None) == -1 else model.max_model_len,
            "model_context": model.max_model_len,
        },
    )

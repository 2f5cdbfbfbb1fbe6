"""The plugin for SGLang's entry-point group `sglang.srt.plugins`."""

# ruff: noqa: ANN401 (the engine's types are not at hand)

from __future__ import annotations

import contextlib
import functools
import importlib
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from .. import _exit_hook, _hook_safety
from . import _launch, _monitor

_logger = logging.getLogger("sglang.inferdiag")


def register() -> None:
    """SGLang calls this in each of its processes."""
    engine = _monitor.Engine(
        package="sglang",
        logger=_logger,
        ready=r"max_total_num_tokens=|The server is fired up",
        failed=r"\w+ hit an exception|Initialization failed|Received (?:sigquit|SIGQUIT) from a child|SIGQUIT received"
        r"|Subprocess .{1,80} crashed",
        stopping=r"SIGTERM received|Shutting down$",
        relay_modules=r"sglang\.srt\.(?:entrypoints\.engine|managers)",
        is_helper=lambda: False,
        is_front_end=lambda: False,
    )
    _monitor.start(engine, _register_hooks)


def _register_hooks(monitor: _monitor.LaunchMonitor) -> None:
    hooks = importlib.import_module("sglang.srt.plugins.hook_registry")
    server_args = importlib.import_module("sglang.srt.server_args")
    kill = importlib.import_module("sglang.srt.utils").kill_process_tree
    # Take the names from the real objects. If one is missing, we log a warning, and the registry prints no traceback.
    for function, module, hook in (
        (kill, kill.__module__, _print_before_kill),
        (server_args.ServerArgs.check_server_args, server_args.__name__, _check_launch),
    ):
        target = f"{module}.{function.__qualname__}"
        hooks.HookRegistry.register(target, functools.partial(hook, monitor), hooks.HookType.AROUND)


def _check_launch(
    monitor: _monitor.LaunchMonitor, check: Callable[..., Any], arguments: Any, *args: Any, **kwargs: Any
) -> Any:
    """Wraps the last check that SGLang's launcher makes before it starts the schedulers."""
    command = resolved = None
    with _hook_safety.errors_as_warnings(_logger, "read the engine's arguments"):
        words = ["python", "-m", "sglang.launch_server", *_launch.flags(arguments)]
        if monitor.begin_launch(words):
            command = words
    result = check(arguments, *args, **kwargs)
    if command:
        with _hook_safety.errors_as_warnings(_logger, "read the engine's config"):
            resolved = _resolved(arguments)
    if command and resolved:
        _launch.check("sglang", command, resolved, _logger)
    return result


def _print_before_kill(
    monitor: _monitor.LaunchMonitor,
    kill: Callable[..., Any],
    parent_pid: int,
    include_parent: bool = True,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Prints the diagnosis first. When a child fails, SGLang kills its whole process tree, so no exit handler runs."""
    if parent_pid == os.getpid() and include_parent:
        with _hook_safety.errors_as_warnings(_logger, "diagnose the failure"):
            if monitor.has_failed() and (text := monitor.render_diagnosis()):
                # Kill the children first, or they would print after the diagnosis.
                with contextlib.suppress(RuntimeError):
                    kill(parent_pid, False, *args, **kwargs)
                _exit_hook.print_now(text)
                logging.disable(logging.INFO)  # SGLang logs the kill, which would follow the diagnosis.
    return kill(parent_pid, include_parent, *args, **kwargs)


def _resolved(arguments: Any) -> _launch.Resolved:
    # From SGLang 1.0, the arguments keep their given values, and a separate view has the resolved values.
    if resolution := sys.modules.get("sglang.srt.arg_groups.model_override_base"):
        model, arguments = resolution.model_config_of(arguments), resolution.resolving_view(arguments)
    else:
        model = arguments.get_model_config()
    return _launch.Resolved(
        model=arguments.model_path,
        hf_config=model.hf_config,
        is_overridden=arguments.json_model_override_args not in (None, "{}"),
        device_type=arguments.device,
        is_local=not getattr(arguments, "use_ray", False),
        facts={
            "dtype": str(model.dtype).removeprefix("torch."),
            "quantization": model.quantization,
            "context": model.context_len,
            "model_context": model.context_len,
        },
    )

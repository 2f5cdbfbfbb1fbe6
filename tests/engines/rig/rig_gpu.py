"""A platform that uses vLLM's GPU worker with no GPU. vLLM's own platform cannot be imported without a driver."""

from vllm.platforms.interface import Platform, PlatformEnum


class Gpu(Platform):
    _enum = PlatformEnum.OOT
    device_name = device_type = "cuda"
    device_control_env_var = "CUDA_VISIBLE_DEVICES"
    dist_backend = "gloo"

    @classmethod
    def supports_v1(cls, model_config):
        return True

    @classmethod
    def is_async_output_supported(cls, enforce_eager):
        return True

    @classmethod
    def is_pin_memory_available(cls):
        return False

    @classmethod
    def set_device(cls, device):
        import torch

        torch.cuda.set_device(device)

    @classmethod
    def check_and_update_config(cls, vllm_config):
        vllm_config.parallel_config.worker_cls = "vllm.v1.worker.gpu_worker.Worker"
        vllm_config.cache_config.block_size = 16

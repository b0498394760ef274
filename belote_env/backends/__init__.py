"""Where range kernels run."""

from belote_env.backends.cpu import CpuBackend
from belote_env.backends.protocol import Backend
from belote_env.checks import unknown


def device_name(device: str) -> str:
    """The full name of a device that is there. It needs no compiler for that device."""
    if device == "cpu":
        return device
    if str(device).partition(":")[0] == "cuda":
        from belote_env.backends.cuda import gpu_name

        return gpu_name(str(device))
    raise unknown("device", device, ("cpu", "cuda"))


def open_backend(device: str, threads: int = 1, least_share: int = 1) -> Backend:
    if device == "cpu":
        return CpuBackend(threads, least_share)
    name = device_name(device)
    from belote_env.backends import cuda, cuda_launch

    cuda_launch.numba_cuda()
    return cuda.CudaBackend(name)

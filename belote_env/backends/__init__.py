"""Where range kernels run."""

from belote_env.backends.cpu import CpuBackend
from belote_env.backends.protocol import Backend
from belote_env.errors import unknown


def open_backend(device: str, threads: int = 1) -> Backend:
    if device == "cpu":
        return CpuBackend(threads)
    if str(device).partition(":")[0] == "cuda":
        from belote_env.backends.cuda import CudaBackend

        return CudaBackend(str(device))
    raise unknown("device", device, ("cpu", "cuda"))

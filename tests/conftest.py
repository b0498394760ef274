import atexit
import os
import shutil
import socket
import tempfile

# Two threads that spin against other test processes are far slower than one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # In case a library imports ONNX Runtime before we do.

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# No test, and no process that one starts, can reach the real Hugging Face Hub or the user's token and cache.
# This port refuses every connection, except while tests/local_hub.py serves on it.
_HUB_PORT, _HUB_HOME = socket.socket(), tempfile.mkdtemp(prefix="belote-hub-")
_HUB_PORT.bind(("127.0.0.1", 0))
_HUB_PORT.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_REUSEPORT", socket.SO_REUSEADDR), 1)
atexit.register(_HUB_PORT.close)
atexit.register(shutil.rmtree, _HUB_HOME, ignore_errors=True)
for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_"))]:
    del os.environ[name]
os.environ.update(
    HF_ENDPOINT=f"http://127.0.0.1:{_HUB_PORT.getsockname()[1]}",
    HF_HOME=_HUB_HOME,
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_XET="1",
    no_proxy=f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
)

"""Policy files, and playing them without PyTorch."""

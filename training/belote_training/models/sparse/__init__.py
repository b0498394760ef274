"""Gradients of the built-in networks on a CPU, in compiled code. The weights stay in the PyTorch module.

Most inputs, units and gradients are zero, and networks this small lose more time between PyTorch's matrix products than
in them. Here a network is a list of steps on blocks that fit the processor's cache, and each product skips its zeros.
"""

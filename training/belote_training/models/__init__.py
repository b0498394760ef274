"""Networks, their losses and optimiser, and the hardware that they run on."""

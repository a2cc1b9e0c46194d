"""Everything that reaches below Numba's ordinary surface: LLVM intrinsics and stored code."""

"""The building blocks of compiled code: Numba decorators and LLVM intrinsics."""

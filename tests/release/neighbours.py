"""Imports inferdiag before and after libraries whose copies of Abseil or RE2 could clash with its own, and uses all."""

import subprocess
import sys

NEIGHBOURS = """
import google.protobuf.struct_pb2, grpc, ray, sentencepiece, torch
assert torch.ones(2).sum() == 2
assert google.protobuf.struct_pb2.Value(number_value=1).SerializeToString()
assert ray.ObjectRef.nil().is_nil() and sentencepiece.SentencePieceProcessor() is not None
grpc.local_channel_credentials()
"""
DIAGNOSIS = """
import inferdiag
assert inferdiag.diagnose("RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB").status == "diagnosed"
assert inferdiag.compat("T4", "bf16").native is False
"""

for script in (NEIGHBOURS + DIAGNOSIS, DIAGNOSIS + NEIGHBOURS + DIAGNOSIS):
    subprocess.run([sys.executable, "-I", "-c", script], check=True)
print("ok")

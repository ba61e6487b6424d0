"""The local models, on onnxruntime."""

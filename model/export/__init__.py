"""Writing an ONNX graph. `seqcnn.model.onnx_inputs` makes what it takes."""

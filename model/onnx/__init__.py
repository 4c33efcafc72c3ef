"""Export to ONNX. `seqcnn.model.onnx_inputs` makes what the graph takes."""

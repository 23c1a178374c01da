"""An ordinary CUDA script. With no GPU, this prints the text that transformers recorded on one:

    python -m samebits.run --gpu A10G --torch-version 2.10 examples/gpt2_on_cuda.py

    Today is a nice day and if you don't know anything about the state of play during your holiday

The model, about 500 MB, is downloaded from Hugging Face on the first run.
"""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2")
model = AutoModelForCausalLM.from_pretrained("openai-community/gpt2").to("cuda")
torch.manual_seed(0)
prompt = tokenizer("Today is a nice day and", return_tensors="pt").to("cuda")
print(tokenizer.decode(model.generate(**prompt, do_sample=True, max_length=20)[0]))

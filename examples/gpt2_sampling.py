"""Samples from GPT-2 on the CPU, and gets the text that transformers recorded on a GPU.

The recording is test_gpt2_sample, in that project's tests/models/gpt2/test_modeling_gpt2.py.
The model, about 500 MB, is downloaded from Hugging Face on the first run.
"""

import sys

from transformers import AutoModelForCausalLM, AutoTokenizer

import samebits.torch

MODEL = "openai-community/gpt2"
RECORDED = (
    "Today is a nice day and if you don't know anything about the state of play during your holiday"
)


def main() -> int:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL)
    prompt = tokenizer("Today is a nice day and", return_tensors="pt")
    # PyTorch 2.16 samples other tokens than the releases that made the recording.
    with samebits.torch.replay("A10G", seed=0, torch_version="2.10"):
        tokens = model.generate(**prompt, do_sample=True, max_length=20)
    text = tokenizer.decode(tokens[0])
    print(text)
    print("This is the GPU's text." if text == RECORDED else f"But the GPU gave: {RECORDED}")
    return int(text != RECORDED)


if __name__ == "__main__":
    sys.exit(main())

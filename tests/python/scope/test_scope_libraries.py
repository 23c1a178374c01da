"""Real libraries, with their default settings."""

import runpy

import pytest
import torch
from support import ROOT, load

import samebits as sb

diffusers, transformers = map(pytest.importorskip, ("diffusers", "transformers"))
pytestmark = pytest.mark.usefixtures("a100")


def test_gpt2_samples_the_text_that_a_gpu_did(capsys):
    recorded = next(case for case in load("sampling_recorded")["cases"] if "model" in case)
    runpy.run_path(ROOT / "examples" / "gpt2_on_cuda.py")
    assert capsys.readouterr().out.splitlines() == recorded["expected"]


def fine_tune(folder, resume=None, **settings):
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.BertConfig(vocab_size=50, num_hidden_layers=2, **sizes)
    model = transformers.BertForSequenceClassification(config)
    data = [{"input_ids": torch.randint(50, (12,)), "labels": i % 2} for i in range(48)]
    arguments = transformers.TrainingArguments(folder, max_steps=8, save_steps=4, **settings)
    transformers.Trainer(model, arguments, train_dataset=data).train(resume)
    assert model.device == torch.device("cuda", 0)
    return model.state_dict(), torch.cuda.default_generators[0].get_offset()


@pytest.mark.parametrize("settings", [{}, {"fp16": True}], ids=str)
def test_a_resumed_trainer_equals_an_unbroken_one(tmp_path, settings):
    unbroken = fine_tune(tmp_path / "a", **settings)
    middle = tmp_path / "a" / "checkpoint-4"
    torch.testing.assert_close(
        fine_tune(tmp_path / "b", middle, **settings), unbroken, rtol=0, atol=0
    )
    state = torch.load(middle / "rng_state.pth", weights_only=False)["cuda"]
    assert state.numpy().tobytes() == sb.Generator(42, unbroken[1] // 2).get_state()


def test_a_diffusion_pipeline_with_an_sde_scheduler():
    torch.manual_seed(0)
    unet = diffusers.UNet2DConditionModel(
        sample_size=8,
        block_out_channels=(8, 16),
        layers_per_block=1,
        norm_num_groups=4,
        cross_attention_dim=8,
        attention_head_dim=2,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
    )
    vae = diffusers.AutoencoderKL(block_out_channels=(8,), norm_num_groups=4)
    scheduler = diffusers.DPMSolverSDEScheduler(noise_sampler_seed=0)
    pipeline = diffusers.StableDiffusionPipeline(
        vae, None, None, unet, scheduler, None, None, requires_safety_checker=False
    ).to("cuda")
    prompt = torch.randn(1, 5, 8, device="cuda")
    first_noise = []
    unet.register_forward_pre_hook(lambda module, args: first_noise.append(args[0].cpu()))

    def paint():
        generator = torch.Generator("cuda").manual_seed(42)
        settings = {"guidance_scale": 1, "num_inference_steps": 3, "output_type": "pt"}
        return pipeline(prompt_embeds=prompt, generator=generator, **settings).images

    on_host = torch.get_rng_state()
    image = paint()
    assert image.is_cuda and image.isfinite().all() and torch.equal(image, paint())
    assert torch.equal(torch.get_rng_state(), on_host)
    # A GPU printed these for seed 42. The scheduler scales them.
    sigma = scheduler.init_noise_sigma.item()
    noise = first_noise[0].flatten()[:4] * (sigma**2 + 1) ** 0.5 / sigma
    assert noise.tolist() == pytest.approx([0.1940, 2.1614, -0.1721, 0.8491], abs=1e-4)


def test_the_sde_scheduler_gives_the_sum_that_diffusers_recorded_on_cuda():
    """From its tests/schedulers/test_scheduler_dpm_sde.py. Its CPU gives 162.5238."""
    scheduler = diffusers.DPMSolverSDEScheduler(1100, 0.0001, 0.02, "linear", noise_sampler_seed=0)
    scheduler.set_timesteps(10)
    ramp = (torch.arange(768) / 768).view(3, 8, 8, 4).movedim(3, 0)
    x = (ramp * scheduler.init_noise_sigma).cuda()
    for t in scheduler.timesteps:
        x = scheduler.scale_model_input(x, t)
        x = scheduler.step(x * t / (t + 1), t, x).prev_sample
    assert x.abs().sum().item() == pytest.approx(171.5935, abs=1e-3)


def test_a_mixture_of_experts_trains():
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "vocab_size": 20}
    config = transformers.MixtralConfig(**sizes, num_attention_heads=2, num_key_value_heads=1)
    model = transformers.MixtralForCausalLM(config).cuda()
    tokens = torch.randint(20, (2, 6), device="cuda")
    model(tokens, labels=tokens).loss.backward()
    assert all(p.grad.is_cuda and p.grad.isfinite().all() for p in model.parameters())

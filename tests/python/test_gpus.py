import pytest

import samebits as sb


@pytest.mark.parametrize(
    ("name", "sms", "threads"),
    [
        ("a100", 108, 2048),
        ("NVIDIA A100-SXM4-80GB", 108, 2048),
        ("NVIDIA A100 80GB PCIe", 108, 2048),
        ("NVIDIA H100 80GB HBM3", 132, 2048),
        ("NVIDIA H100 PCIe", 114, 2048),
        ("NVIDIA H20", 78, 2048),
        ("NVIDIA H200", 132, 2048),
        ("Tesla V100-SXM2-16GB", 80, 2048),
        ("Tesla T4", 40, 1024),
        ("NVIDIA A10G", 80, 1536),
        ("rtx 4090", 128, 1536),
        ("RTX4090", 128, 1536),
        ("NVIDIA GeForce RTX 4090 D", 114, 1536),
        ("NVIDIA GeForce RTX 4080 SUPER", 80, 1536),
        ("RTX 3080 (12 GB)", 70, 1536),
        ("7x1024", 7, 1024),
    ],
)
def test_names(name, sms, threads):
    assert sb.find_gpu(name)[1:] == (sms, threads)


def test_every_listed_name_finds_its_own_row():
    assert [sb.find_gpu(gpu.name) for gpu in sb.gpus()] == sb.gpus()
    assert len(sb.gpus()) == 27


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("H100", "'H100 SXM' .*'H100 PCIe'"),
        ("NVIDIA GeForce RTX 3080", "'RTX 3080 10GB' .*'RTX 3080 12GB'"),
        ("RTX 4070 Ti", "unknown gpu 'RTX 4070 Ti'.*nearest known name is 'RTX 4070'"),
        ("NVIDIA GeForce RTX 4090 Laptop GPU", "unknown gpu.*multi_processor_count"),
        ("NVIDIA A100-SXM4-40GB MIG 1g.5gb", "unknown gpu.*'A100'"),
        ("RTX 5091", "nearest known name is 'RTX 5090'"),
        ("Tesla P100-PCIE-16GB", "older than Volta"),
        ("108x100", "SMs of 256"),
        ("0x2048", "1 to 4096 SMs"),
        ("NVIDIA", "unknown gpu"),
    ],
)
def test_the_library_never_guesses(name, message):
    with pytest.raises(ValueError, match=f"^normal: .*{message}"):
        sb.normal(1, seed=0, gpu=name)

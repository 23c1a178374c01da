import csv
import pickle

import pytest
from support import ROOT, load

import samebits as sb

CARDS = list(csv.DictReader((ROOT / "src/families/torch_cuda/gpus.csv").read_text().splitlines()))


def geometry_of(gpu):
    return gpu.sms, gpu.threads_per_sm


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
        ("NVIDIA L40", 142, 1536),
        ("B300", 148, 2048),
        ("RTX 5070 Ti", 70, 1536),
        ("NVIDIA GeForce RTX 4090 Laptop GPU", 76, 1536),
        ("NVIDIA A100-SXM4-40GB MIG 1g.5gb", 14, 2048),
        ("7x1024", 7, 1024),
    ],
)
def test_names(name, sms, threads):
    assert geometry_of(sb.find_gpu(name)) == (sms, threads)


def test_every_listed_name_finds_its_own_row():
    assert [sb.find_gpu(gpu.name) for gpu in sb.gpus()] == sb.gpus()
    assert len(sb.gpus()) == len(CARDS) == 221


def test_a_drivers_name_finds_its_card_or_lists_all_that_have_it():
    owners = {}
    for card in CARDS:
        for name in filter(None, card["driver_names"].split("|")):
            owners.setdefault(name, []).append(sb.find_gpu(card["name"]))
    for name, cards in owners.items():
        if len(set(map(geometry_of, cards))) == 1 and name != "NVIDIA H100":
            found = sb.find_gpu(name)
            assert geometry_of(found) == geometry_of(cards[0]), name
            assert found.capability == cards[0].capability, name
            continue
        with pytest.raises(ValueError, match="fits cards that draw different numbers") as error:
            sb.find_gpu(name)
        assert all(f"'{card.name}'" in str(error.value) for card in cards)


def test_every_name_of_release_0_1_keeps_its_geometry():
    for name, geometry in load("released_gpus")["names"].items():
        for spelling in (name, f"NVIDIA {name}", f"NVIDIA GeForce {name.lower()}"):
            assert list(geometry_of(sb.find_gpu(spelling))) == geometry, spelling


def test_capabilities():
    names = ["A100", "T4", "RTX 5090", "108x2048", "108x2048,8.0", "148x2048, 10.3"]
    expected = [(8, 0), (7, 5), (12, 0), None, (8, 0), (10, 3)]
    assert [sb.find_gpu(name).capability for name in names] == expected


def test_gpus_are_equal_only_if_their_capabilities_are():
    found = [sb.find_gpu(name) for name in ("108x2048", "108x2048,8.0", "108x2048,9.0", "A100")]
    assert len(set(found)) == 4 and found[1] != found[2]
    assert pickle.loads(pickle.dumps(found)) == found
    assert sb.Gpu("A100", 108, 2048) == found[3] != ("A100", 108, 2048)


def test_no_name_means_a_card_with_16384_threads_or_more():
    default = sb.uniform(16384, seed=0)
    for gpu in sb.gpus():
        same = (sb.uniform(16384, seed=0, gpu=gpu.name) == default).all()
        assert same == (gpu.sms * gpu.threads_per_sm >= 16384)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("H100", "'H100 SXM' .*'H100 PCIe'"),
        ("NVIDIA GeForce RTX 3080", "'RTX 3080 10GB' .*'RTX 3080 12GB'"),
        ("RTX 4080 Supper", "unknown gpu 'RTX 4080 Supper'. Did you mean 'RTX 4080 Super'"),
        ("Nvidea A1OO", "Did you mean 'A100'"),
        ("RXT 4090 Latop", "Did you mean 'RTX 4090 Laptop'"),
        ("Tesla P100-PCIE-16GB", "older than Volta"),
        ("NVIDIA GeForce GTX 1080 Ti", "older than Volta"),
        ("108x100", "SMs of 256"),
        ("0x2048", "1 to 4096 SMs"),
        ("108x2048,8", "compute capability"),
        ("56x2048,6.0", "compute capability of 7.0 or later"),
        ("NVIDIA", "unknown gpu"),
    ],
)
def test_the_library_never_guesses(name, message):
    with pytest.raises(ValueError, match=f"^normal: .*{message}"):
        sb.normal(1, seed=0, gpu=name)


@pytest.mark.parametrize("name", ["RTX 5091", "RTX 4090 Ti", "L41", "B400", "A100 Laptop", "H100X"])
def test_another_card_is_not_a_misspelling(name):
    with pytest.raises(ValueError, match=f"unknown gpu '{name}'. For any other card"):
        sb.find_gpu(name)


def test_gpus_in_the_oldest_protocol():
    cards = pickle.loads((ROOT / "tests/released/0.2.0/gpus_protocol_0.pickle").read_bytes())
    assert cards == [sb.find_gpu("A100"), sb.find_gpu("108x2048,9.0")]
    assert cards[1] != sb.find_gpu("108x2048,8.0")
    assert pickle.loads(pickle.dumps(cards)) == cards

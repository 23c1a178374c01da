# `make generate` wrote this file. Edit its source, and not the file.

from .. import torch_cpu
from .tfjs_functions import tfjs_dropout
from .torch_cuda_functions import (
    alpha_dropout,
    attention_dropout_mask,
    bernoulli,
    cauchy,
    dropout,
    exponential,
    feature_alpha_dropout,
    feature_dropout,
    geometric,
    inplace_dropout,
    log_normal,
    multinomial,
    normal,
    poisson,
    randint,
    randperm,
    rrelu_slope,
    standard_gamma,
    uniform,
)

__all__ = [
    "alpha_dropout",
    "attention_dropout_mask",
    "bernoulli",
    "cauchy",
    "dropout",
    "exponential",
    "feature_alpha_dropout",
    "feature_dropout",
    "geometric",
    "inplace_dropout",
    "log_normal",
    "multinomial",
    "normal",
    "poisson",
    "randint",
    "randperm",
    "rrelu_slope",
    "standard_gamma",
    "tfjs_dropout",
    "torch_cpu",
    "uniform",
]

"""The refusal that passes between the parts of the layer."""


class Irreproducible(Exception):
    """Why a draw cannot be reproduced, and what to do. It is raised before the stream moves.

    Users get a NotImplementedError, which adds the name of the operation.
    """

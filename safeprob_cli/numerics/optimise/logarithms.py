"""Exact reasoning about the logarithms of whole numbers."""

import math
from collections.abc import Iterable, Iterator
from decimal import Context
from math import gcd

from safeprob_cli.limits.numerics import MAX_PRECISE_LOGS

_PRECISE_DIGITS = 60


def coprime_basis(numbers: Iterable[int], limit: int) -> list[int] | None:
    """Pairwise coprime numbers whose powers multiply to each of `numbers`; None past `limit` of them."""
    basis: list[int] = []
    waiting = sorted(set(numbers), reverse=True)
    while waiting:
        number = waiting.pop()
        sharing = next((base for base in basis if gcd(base, number) > 1), None)
        if sharing:
            basis.remove(sharing)
            common = gcd(sharing, number)
            waiting += [_divide_out(number, common)[1], _divide_out(sharing, common)[1], common]
        elif number > 1:
            basis.append(number)
            if len(basis) > limit:
                return None
    return basis


def whole_logs(numbers: set[int]) -> tuple[dict[int, int], int]:
    """The logarithms as whole numbers over a scale, each off by less than two units for each bit of its number.

    That of a probability near 1 is the difference of two close ones, so floats serve only where there are many.
    """
    if len(numbers) > MAX_PRECISE_LOGS:
        return {number: round(math.log(number) * 2**52) for number in numbers}, 2**52
    context = Context(prec=_PRECISE_DIGITS + 20)
    return {n: int(context.scaleb(context.ln(n), _PRECISE_DIGITS)) for n in numbers}, 10**_PRECISE_DIGITS


def enclosing_logs(numbers: set[int], basis: list[int]) -> Iterator[dict[int, int]]:
    """Tables of whole stand-ins for the logarithms, with a multiple of the true table in their convex hull.

    Each stand-in keeps every identity such as log 6 = log 2 + log 3, as it is built on values for the basis.
    Those values are the corners of a tiny simplex around the basis' true logarithms.
    """
    digits = 20 + min(max(numbers).bit_length() // 3, 1000)
    context = Context(prec=digits + 20)
    below = [int(context.scaleb(context.ln(base), digits)) - 1 for base in basis]
    powers = {number: [_divide_out(number, base)[0] for base in basis] for number in numbers}
    corner = {number: sum(e * log for e, log in zip(powers[number], below, strict=True)) for number in numbers}
    yield corner
    for k in range(len(basis)):
        yield {number: corner[number] + 3 * len(basis) * powers[number][k] for number in numbers}


def _divide_out(number: int, base: int) -> tuple[int, int]:
    """How often `base` divides `number`, and what is left."""
    power = 0
    while number % base == 0:
        number //= base
        power += 1
    return power, number

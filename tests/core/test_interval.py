import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, multinomial

from guards.core.interval import lower_bound, paired_difference, upper_bound


@given(st.integers(1, 20_000), st.floats(0, 1), st.sampled_from([0.95, 0.975]))
def test_agrees_with_scipy(total, share, confidence):
    count = round(total * share)
    exact = binomtest(count, total).proportion_ci(confidence, method="exact")
    assert lower_bound(count, total, confidence) == pytest.approx(exact.low, abs=1e-6)
    assert upper_bound(count, total, confidence) == pytest.approx(exact.high, abs=1e-6)


def test_no_trials_rule_nothing_out():
    assert (lower_bound(0, 0), upper_bound(0, 0)) == (0, 1)


@pytest.mark.parametrize(("gain", "loss"), [(0.0, 0.01), (0.05, 0.05), (0.3, 0.02), (0.4, 0.5)])
def test_the_paired_interval_covers_the_truth(gain, loss):
    total, covered = 25, 0
    for gained in range(total + 1):
        for lost in range(total + 1 - gained):
            low, high = paired_difference(gained, lost, total)
            if low <= gain - loss <= high:
                counts = [gained, lost, total - gained - lost]
                covered += multinomial.pmf(counts, total, [gain, loss, 1 - gain - loss])
    assert covered >= 0.95


def test_the_paired_interval_tells_a_clear_change_from_none():
    assert paired_difference(30, 1, 200)[0] > 0
    low, high = paired_difference(0, 0, 200)
    assert -0.03 < low < 0 < high < 0.03

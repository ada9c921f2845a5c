"""Each certificate's argument: what its machine may see, and what its numbers mean."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from projects import Project
from scipy.stats import norm
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.kernel_ridge import KernelRidge as TheirKernelRidge

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits
from usps_srm.data.pixels import to_images
from usps_srm.guarantees import certify as certify_model
from usps_srm.studies.certificates import certified, compression, scoring
from usps_srm.studies.certificates.candidates import ELEMENTS, KERNELS
from usps_srm.studies.certificates.certified import at_random, halves
from usps_srm.studies.certificates.held_out import certify_backprop, certify_modern_local
from usps_srm.studies.certificates.noisy_network import BIAS_INPUT, GAIN, NoisyNetwork, catoni
from usps_srm.studies.certificates.pac_bayes import certificate, certify_learnt_prior
from usps_srm.studies.certificates.pick_to_learn import KernelRidge, pick
from usps_srm.studies.certificates.two_sample import by_draw, discrepancy_test
from usps_srm.studies.edges import edge_features, upright
from usps_srm.theory.certificates import compression_bound, kl_inverse, pac_bayes_bound


@pytest.fixture(scope="module")
def digits():
    bundle = load_digits()
    return Digits(to_images(bundle.images[:300], (0, 16)), bundle.target[:300], tuple("0123456789"))


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = NoisyNetwork([3, 4, 3])
    for layer in network.layers:
        layer.mean.data.normal_(std=2)
        layer.log_sd.data.normal_(std=0.3)
    return network


def test_an_images_features_depend_on_no_other_image(digits):
    together = edge_features(np.vstack([digits.images, np.full((1, 16, 16), -1)]))
    np.testing.assert_allclose(edge_features(digits.images[7:8])[0], together[7], atol=1e-12)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), [1] * len(digits) + [0])


def test_a_slanted_stroke_is_stood_up_in_the_middle():
    stroke = np.zeros((16, 16))
    stroke[range(3, 11), range(1, 9)] = 2
    assert upright(stroke)[3:11, 7:9] == pytest.approx(np.ones((8, 2)), abs=1e-6)


def test_the_order_ignores_the_digits(digits):
    numbered = Digits(digits.images[::-1], np.arange(len(digits)), ())
    order = at_random(numbered).labels
    np.testing.assert_array_equal(at_random(digits).images, digits.images[order])
    assert sorted(np.hstack([half.labels for half in halves(at_random(numbered))])) == [*range(300)]


@pytest.mark.filterwarnings("ignore:Training diverged")
@pytest.mark.parametrize("certify", [certify_backprop, certify_modern_local, certify_learnt_prior])
def test_a_held_out_machine_never_sees_the_digits_that_certify_it(digits, certify):
    images, labels = digits.images.copy(), digits.labels.copy()
    images[150:], labels[150:] = images[150:, ::-1], labels[150:][::-1]
    (*_, real), (*_, spoilt) = (
        certify(own, digits.images, 3) for own in (digits, Digits(images, labels, digits.classes))
    )
    assert (real.kind, real.n) == ("held_out", 150)
    np.testing.assert_array_equal(real.answers, spoilt.answers)
    assert (
        real.empirical == np.mean(real.answers[0, 150:] != digits.labels[150:]) < spoilt.empirical
    )


def test_groups_are_halved_whole_and_are_the_draws_of_a_held_out_certificate(digits):
    grouped = at_random(replace(digits, groups=np.sqrt(np.arange(300) * 5).astype(int)))
    seen, unseen = halves(grouped)
    assert (len(set(seen.groups)), len(set(unseen.groups))) == (19, 19)
    assert not set(seen.groups) & set(unseen.groups)
    noisy, held_out = certify_learnt_prior(grouped, unseen.images, 20)
    wrong = held_out.answers[0] != unseen.labels
    expected = certify_model(DummyClassifier().fit([0], [False]), wrong, wrong, unseen.groups)
    assert (held_out.draws, held_out.n, held_out.certificate) == ("groups", 19, expected.risk)
    assert (noisy.draws, noisy.n) == ("digits", len(unseen))
    assert "they come in groups, and this bound ignores that" in noisy.row["premise"]
    with pytest.raises(UserError, match="two groups"):
        halves(replace(digits, groups=np.zeros(300, int)))


def test_too_many_digits_are_thinned_from_the_largest_groups(digits, monkeypatch):
    monkeypatch.setattr(certified, "MOST_DIGITS", 50)
    kept = at_random(replace(digits, groups=np.repeat([0, 1, 2], [2, 98, 200])))
    assert np.bincount(kept.groups).tolist() == [2, 24, 24]


def test_the_kl_is_weight_decay_plus_a_term_for_the_noise(network):
    expected = sum(
        (layer.mean**2 + (2 * layer.log_sd).exp() - 1 - 2 * layer.log_sd).sum() / 2
        for layer in network.layers
    )
    assert network.kl(NoisyNetwork([3, 4, 3])).item() == pytest.approx(expected.item())


def test_drawing_the_sums_is_drawing_the_weights(network):
    x, draws = torch.tensor([[0.6, -0.8, 0.0]]), 40_000
    first, second = (layer.weights.sample((draws,)) for layer in network.layers)
    hidden = torch.tanh(GAIN * (x @ first[:, :-1] + BIAS_INPUT * first[:, -1:]))
    literal = (hidden @ second[:, :-1] + BIAS_INPUT * second[:, -1:]).argmax(dim=2).ravel()
    shares = np.bincount(literal) / draws
    ours = network.answers(x.repeat(draws, 1).numpy(), 1)[0]
    assert np.bincount(ours) / draws == pytest.approx(shares, abs=0.01)
    chances = network.log_chances(x.repeat(draws, 1), torch.zeros(draws, dtype=torch.long)).exp()
    assert chances.mean().item() == pytest.approx(shares[0], abs=0.01)


def test_training_minimises_the_bound_itself():
    least = catoni(torch.tensor(0.03), torch.tensor(0.08), torch.logspace(-2, 1, 2000)).min()
    assert least.item() == pytest.approx(kl_inverse(0.03, 0.08), abs=1e-5)


def test_the_monte_carlo_estimate_is_paid_for():
    wrong = np.arange(1000).reshape(2, 500) < 50
    nu = kl_inverse(0.05, np.log(1 / 0.01) / 1000)
    assert certificate(wrong, 20, 0.05) == pytest.approx(pac_bayes_bound(nu, 20, 500, 0.04))


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_picked_digits_alone_give_the_same_machine(digits, kernel):
    machine, X, targets = (
        KernelRidge(*kernel),
        edge_features(digits.images),
        np.eye(10)[digits.labels],
    )
    picked = pick(machine, X, targets, 300)
    assert 10 <= len(picked) < 100
    for kept in (np.sort(picked), np.union1d(picked, np.arange(0, 300, 2))[::-1]):
        np.testing.assert_array_equal(kept[pick(machine, X[kept], targets[kept], 300)], picked)
    theirs = TheirKernelRidge(machine.decay, kernel="rbf", gamma=0.5 / machine.width**2)
    scores = theirs.fit(X[picked], targets[picked]).predict(X)
    np.testing.assert_allclose(machine.scores(X[picked], targets[picked], X), scores, atol=1e-9)
    assert np.delete(scores.argmax(axis=1) == digits.labels, picked).all()


def test_pick_to_learn_covers_a_known_risk():
    """Two Gaussians on a line, so any rule's risk is an integral."""
    rng, machine, line = np.random.default_rng(0), KernelRidge(1, 0.3), np.linspace(-8, 8, 801)
    densities = np.stack([norm.pdf(line, centre) for centre in (2, -2)]) * 0.02 / 2
    for _ in range(20):
        labels = rng.integers(2, size=200)
        X, targets = rng.normal(4 * labels - 2)[:, None], np.eye(2)[labels]
        picked = pick(machine, X, targets, 200)
        answers = machine.scores(X[picked], targets[picked], line[:, None]).argmax(axis=1)
        risk = densities[answers, np.arange(len(line))].sum()
        assert norm.cdf(-2) - 1e-3 < risk < compression_bound(len(picked), 200, 0.01) < 0.5


def test_the_choice_of_kernel_is_paid_for(digits):
    [found] = compression.certify_compression(digits, digits.images[:3])
    assert found.certificate == compression_bound(found.complexity, 300, 0.05 / 3)


def test_a_half_with_one_class_gives_the_constant_rule(digits):
    lopsided = Digits(digits.images[:10], np.arange(10) // 8, ("a", "b"))
    [found] = certify_backprop(lopsided, digits.images[:3], 1)
    assert (found.empirical, found.answers.tolist()) == (2 / 5, [[0, 0, 0]])


def test_giving_up_certifies_nothing(digits, monkeypatch):
    monkeypatch.setattr(compression, "MOST_PICKED", 5)
    [found] = compression.certify_compression(digits, digits.images[:3])
    assert (found.complexity, found.certificate) == (300, 1)


def test_the_two_sample_test_keeps_its_level_and_sees_a_shift():
    rng = np.random.default_rng(0)

    def p_values(shift, count):
        pairs = [(rng.normal(size=(40, 2)), rng.normal(shift, size=(20, 2))) for _ in range(count)]
        return np.array([discrepancy_test(a / 2, b / 2, 99)[1] for a, b in pairs])

    assert np.mean(p_values(0, 200) <= 0.1) == pytest.approx(0.1, abs=0.05)
    assert p_values(1.5, 10).max() == 0.01


def test_the_two_sample_test_does_not_take_writers_for_a_shift():
    rng, groups, alarms = np.random.default_rng(0), np.arange(200) // 10, np.zeros(2)
    for _ in range(200):
        sets = [rng.normal(size=(20, 1))[groups] + rng.normal(size=(200, 1)) for _ in range(2)]
        alarms += [discrepancy_test(*by_draw(sets, [g, g]), 99)[1] <= 0.1 for g in (groups, None)]
    assert alarms[0] / 200 < 0.15 < 0.3 < alarms[1] / 200


@pytest.mark.parametrize(
    ("split", "errors", "standing"),
    [
        ("pooled", 48, "consistent"),
        ("pooled", 60, "flagged"),
        ("official", 60, "under the test interval"),
    ],
)
def test_only_a_whole_interval_above_a_pooled_certificate_flags_it(split, errors, standing):
    row = scoring.scored({"split": split, "certificate_pct": 2.0}, np.arange(2000)[None] < errors)
    assert row["standing"] == standing


@pytest.mark.slow
def test_the_large_study_makes_every_row_on_both_splits_from_a_users_digits(tmp_path):
    project = Project.create(tmp_path, methods=[], studies=["certificates"], study_size="large")
    project.edit("src/usps_srm/studies/certificates/candidates.py", "STEPS = 400", "STEPS = 40")
    project.run_aside("results/tiny/report.html")
    table = pd.read_csv(project.results / "studies/certificates.csv")
    kinds = ["held_out", "held_out", "pac_bayes", "pac_bayes", "held_out", "compression"]
    assert table["kind"].tolist() == kinds * 2
    assert table["split"].tolist() == ["official"] * 6 + ["pooled"] * 6
    assert table["n"].tolist() == [150, 150, 300, 150, 150, 300] * 2
    assert (table["empirical_pct"] < table["certificate_pct"]).all()
    free = table[table["machine"] == "noisy_network"]
    unpaid = 100 * pac_bayes_bound(free["empirical_pct"] / 100, free["complexity"], 300, 0.05 / 15)
    assert (free["certificate_pct"] > unpaid).all()
    elements = pd.read_csv(project.results / "studies/certified_structures.csv")
    assert len(elements) == 2 * len(ELEMENTS)
    picks = elements.groupby(["split", "structure"])[list(scoring.PICKS)].sum()
    assert (picks == 1).all(axis=None)
    findings, page = ((project.results / f).read_text() for f in ("findings.md", "report.html"))
    assert "nan" not in findings.split()
    assert f"(Held-out) beside a test error of {table['test_error_pct'][1]:.2f}%" in findings
    assert page.count("Premise: the ") == len(table)

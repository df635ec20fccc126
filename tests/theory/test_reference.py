"""The solver against an independent solver's values, and against published tables."""

# ruff: noqa: E501
import numpy as np
import pytest

import logitfdr as lf

# fmt: off
# (delta, sparsity, kappa2, signal, prevalence), penalty, lam, then the values of NAMES.
NAMES = ["alpha", "sigma", "gamma", "theta", "tau", "r", "mse", "fdp", "tpp", "accuracy"]
SYSTEM = [
    ((5, 1, 5, "gaussian", None), "lasso", 0,
     (1.49935012, 2.12138146, 3.02692616, 0.0990675057, 7.13432782, 0.313423778, 5.74701204, 0, 1, 0.734519506)),
    ((10, 1, 5, "gaussian", None), "lasso", 0,
     (1.16778171, 1.05827654, 0.960494161, 0.121581344, 9.07602242, 0.348421094, 1.26070274, 0, 1, 0.764373471)),
    ((0.5, 0.2, 2, "gaussian", None), "lasso", 0.1,
     (0.71839735, 3.09288393, 51.9051912, 0.0219149223, 26.8496546, 0.067099067, 9.72453108, 0.747376363, 0.394750293, 0.564416726)),
    ((0.5, 0.2, 2, "gaussian", None), "lasso", 0.5,
     (0.304609728, 1.23254903, 4.51712558, 0.094071346, 8.80648639, 0.267043041, 2.48631238, 0.71326267, 0.298318054, 0.568162732)),
    ((0.5, 0.2, 2, "gaussian", None), "lasso", 1.5,
     (0.0568532422, 0.292995356, 0.2880695, 0.16961295, 15.0000633, 0.462742935, 1.86489789, 0.534565103, 0.0762680076, 0.554508478)),
    ((1, 0.2, 2, "gaussian", None), "lasso", 0.1,
     (1.05689567, 2.88503554, 18.1413112, 0.047639696, 12.1791576, 0.144040452, 8.32990428, 0.755418018, 0.631385669, 0.595811613)),
    ((1, 0.2, 2, "gaussian", None), "lasso", 0.5,
     (0.335030016, 0.763600663, 1.37134844, 0.13898264, 8.21147548, 0.370588232, 1.46745613, 0.648435236, 0.384446283, 0.610412814)),
    ((1, 0.2, 2, "gaussian", None), "lasso", 1.5,
     (0.0332639513, 0.142520733, 0.0442107345, 0.179606219, 28.540686, 0.489977246, 1.88946933, 0.162172268, 0.045531296, 0.564701895)),
    ((5, 0.2, 2, "gaussian", None), "lasso", 0.1,
     (0.850878333, 0.748665269, 0.797822386, 0.156135163, 8.57925475, 0.38781313, 0.604974229, 0.726774949, 0.848456326, 0.685239517)),
    ((5, 0.2, 2, "gaussian", None), "lasso", 0.5,
     (0.313948737, 0.313360691, 0.0798811172, 0.178184864, 13.9301849, 0.452418398, 1.03952759, 0.117725368, 0.403632877, 0.677273224)),
    ((5, 0.2, 2, "gaussian", None), "lasso", 1.5,
     (0.0107727528, 0.0580128646, 0.00237450986, 0.181473289, 69.053383, 0.497971709, 1.96050659, 4.40898811e-09, 0.014818516, 0.552296521)),
    ((0.5, 0.1, 2, "gaussian", None), "lasso", 0.01,
     (1.4985259, 5.65505742, 911.521405, 0.00229264968, 236.891177, 0.00716656483, 32.4767305, 0.856586618, 0.487911044, 0.572578473)),
    ((0.5, 0.01, 2, "gaussian", None), "lasso", 1.2,
     (0.523294083, 0.411498431, 0.440222068, 0.164976335, 12.4825835, 0.406920127, 0.623828022, 0.855893902, 0.617520685, 0.691532447)),
    ((0.2, 0.1, 2, "gaussian", None), "lasso", 2,
     (0.0613723463, 0.467075686, 0.911546779, 0.149141975, 11.1837417, 0.412225479, 1.98020344, 0.774283202, 0.0787768211, 0.537526714)),
    ((1.22, 0.25, 20, "gaussian", None), "lasso", 0.2,
     (0.400362042, 1.3359636, 4.37132544, 0.0443168973, 10.4132045, 0.21080249, 8.97611235, 0.576502758, 0.6493884, 0.767761102)),
    ((2, 0.1, 4, "two-point", None), "lasso", 0.4,
     (0.389572965, 0.546946406, 0.606382295, 0.133120296, 10.0609734, 0.382790178, 1.78963503, 0.569519609, 0.948735405, 0.714501869)),
    ((2, 0.1, 4, "gaussian", 0.15), "lasso", 0.3,
     (0.443203993, 0.664222365, 0.912755676, 0.0748921258, 15.9401653, 0.279821353, 1.68127852, 0.675822425, 0.558934854, None)),
    ((2, 0.1, 2, "gaussian", None), "mcp", 0.6,
     (1.05327672, 0.550282565, 0.377262005, 0.169036944, 11.3437792, 0.407649576, 0.308487719, 0.278376555, 0.872248405, 0.708226288)),
    ((2, 0.1, 2, "gaussian", None), "scad", 0.6,
     (1.02694946, 0.517933083, 0.335169122, 0.170249669, 11.7991843, 0.409561597, 0.269707226, 0.314120758, 0.752343233, 0.70925817)),
]
# The model, the level, then: tuned lam, its MSE, the lasso's TPP, knockoffs' TPP and FDP, and TPP as printed.
POWER = [
    ((1, 0.2, 4, "gaussian", None), 0.1,
     (0.401554353, 2.38003936, 0.0688625595, 0.0699280616, 0.0840559989, 0.0253927578)),
    ((1, 0.2, 4, "gaussian", None), 0.2,
     (0.401554353, 2.38003936, 0.120558988, 0.111608449, 0.167955911, 0.0489938448)),
    ((2, 0.2, 4, "gaussian", None), 0.1,
     (0.234456938, 1.4542741, 0.232391675, 0.238571823, 0.0876339777, 0.136428397)),
    ((2, 0.2, 4, "gaussian", None), 0.2,
     (0.234456938, 1.4542741, 0.315126873, 0.304205795, 0.175056632, 0.192502229)),
    ((0.5, 0.1, 2, "gaussian", None), 0.2,
     (1.0232325, 1.61914424, 0.0276977812, 0.0264317163, 0.181927445, 0.00466266043)),
    ((1, 0.1, 2, "gaussian", None), 0.2,
     (0.575764089, 1.15641096, 0.137322318, 0.137818794, 0.184904263, 0.0531874191)),
    ((2, 0.1, 2, "gaussian", None), 0.2,
     (0.354385787, 0.718802557, 0.324111428, 0.324018337, 0.188523603, 0.191614179)),
    ((0.5, 0.2, 2, "gaussian", None), 0.2,
     (1.1157262, 1.81945602, 0.00542864547, 0.00360388534, 0.161338244, 0.000240265871)),
    ((1, 0.2, 2, "gaussian", None), 0.2,
     (0.574030092, 1.4484383, 0.0574765825, 0.0489938448, 0.164796976, 0.0113349378)),
    ((2, 0.2, 2, "gaussian", None), 0.2,
     (0.32480849, 0.970209701, 0.205558301, 0.192502229, 0.170726565, 0.0863716897)),
    ((0.5, 0.01, 2, "gaussian", None), 0.1,
     (1.07547505, 0.612636133, 0.386082795, 0.396032314, 0.0995493371, 0.261783174)),
    ((2, 0.5, 2, "gaussian", None), 0.1,
     (0.305160716, 1.30655544, 0.0598948378, 0.031417328, 0.0543941797, 0.00538339936)),
    ((5, 0.5, 2, "gaussian", None), 0.1,
     (0.136060743, 0.702317431, 0.275999149, 0.217406042, 0.0617899205, 0.0998607087)),
    ((2, 0.1, 4, "two-point", None), 0.1,
     (0.228361086, 1.38825146, 0.556703234, 0.629847191, 0.0990117167, 0.30847394)),
    ((2, 0.1, 4, "gaussian", 0.15), 0.1,
     (0.22661365, 1.57951994, 0.228280414, 0.238624401, 0.0940986629, None)),
]
# fmt: on


@pytest.mark.parametrize(("setting", "penalty", "lam", "expected"), SYSTEM)
def test_system_matches_the_independent_solver(setting, penalty, lam, expected):
    fit = lf.solve(lf.Model(*setting), lam, penalty)
    for name, value in zip(NAMES, expected, strict=True):
        if value is not None:
            assert getattr(fit, name) == pytest.approx(value, rel=1e-6), name


@pytest.mark.parametrize(("setting", "fdr", "expected"), POWER)
def test_tuning_and_power_match_the_independent_solver(setting, fdr, expected):
    model = lf.Model(*setting)
    best = lf.tune(model)
    curve = lf.tradeoff(model, "knockoff", cutoffs=np.linspace(12, 0.5, 3000))
    found = (
        best.lam,
        best.mse,
        lf.power(model, fdr, "lasso"),
        lf.power(model, fdr, "knockoff"),
        np.interp(fdr, curve.fdp_hat, curve.fdp),
        lf.power(model, fdr, "knockoff", as_printed=True),
    )
    for ours, theirs in zip(found, expected, strict=True):
        if theirs is not None:
            assert ours == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize(
    ("b0", "published"),
    [
        (None, ("1.499", "3.027", "4.744", "0.000")),  # Sur and Candès (2019)
        (1, ("1.56", "3.45", "5.16", "1.559")),  # Zhao, Sur and Candès
        (2, ("1.83", "5.47", "7.01", "3.68")),
    ],
)
def test_mle_matches_published_values_to_one_unit_of_their_last_digit(b0, published):
    # Two entries round the other way (we find 5.153 and 5.461). test_solution.py checks both settings'
    # equations by brute force.
    z, mass = np.polynomial.hermite_e.hermegauss(100)
    prevalence = b0 and mass @ (1 / (1 + np.exp(-b0 - 5**0.5 * z))) / mass.sum()
    fit = lf.solve(lf.Model(5, 1, 5, prevalence=prevalence), 0)
    for ours, text in zip((fit.alpha, fit.gamma, fit.sigma * 5**0.5, fit.intercept), published, strict=True):
        assert ours == pytest.approx(float(text), abs=10.0 ** -len(text.partition(".")[2]))


@pytest.mark.parametrize(("kappa", "bound"), [(1e-4, 0.5), (4.550, 0.2), (9.890, 0.1)])
def test_phase_transition_matches_candes_and_sur(kappa, bound):
    assert 1 / lf.mle_boundary(kappa**2) == pytest.approx(bound, abs=5e-5)

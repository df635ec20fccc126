"""Figure 2's sparse settings at several sizes: does leave-one-out's excess error shrink as p grows?"""

from logitfdr.studies import Study

from . import tuning


def replicate(rng, **setting):
    return tuning.replicate(rng, **setting)


SIZES = [200, 500, 2000]
SETTINGS = [setting | {"features": size} for setting in tuning.SETTINGS[:2] for size in SIZES]
STUDY = Study(replicate, SETTINGS, replications=300)

from concurrent.futures import ThreadPoolExecutor

from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_info

from deepboost import TwoLearnerBoostClassifier
from deepboost.two_learner.blas import one_blas_thread


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_overlapping_fits_agree_and_restore_the_thread_count():
    X, y = make_blobs(200, cluster_std=4, random_state=0)
    before = blas_threads()
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda _: TwoLearnerBoostClassifier(max_iter=10).fit(X, y).embed(X), range(8)))
    for f in fits[1:]:
        assert_array_equal(f, fits[0])
    with one_blas_thread():
        assert set(blas_threads()) <= {1}
    assert blas_threads() == before

import numpy as np

from smsift.training.splits import out_of_fold, template_folds

KEYS = np.arange(9000, dtype=np.uint64) << np.uint64(8)


def test_template_keeps_its_fold_whatever_else_is_in_the_data():
    rows = [7, 7, 4000, 7]

    assert (template_folds(KEYS[rows], 3, seed=0) == template_folds(KEYS, 3, seed=0)[rows]).all()


def test_folds_are_even_though_the_keys_have_a_pattern():
    assert np.abs(np.bincount(template_folds(KEYS, 4, seed=0)) - 2250).max() < 150


def test_another_seed_gives_an_unrelated_split():
    same = template_folds(KEYS, 3, seed=0) == template_folds(KEYS, 3, seed=1)

    assert abs(same.mean() - 1 / 3) < 0.03


def test_out_of_fold_values_come_in_order_from_a_judge_that_never_saw_the_template():
    keys = np.arange(200, dtype=np.uint64) % np.uint64(50)

    def judge(seen, unseen):
        return np.column_stack([unseen, np.isin(keys[unseen], keys[seen])])

    assert out_of_fold(keys, 4, 0, judge).tolist() == [[row, 0] for row in range(200)]

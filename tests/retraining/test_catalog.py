import pytest

from smsift import InputError
from smsift.kafka.catalog import KEPT_MODELS, STARTER, Catalog, Entry


def entry(model_id, root=None):
    return Entry(id=model_id, size=1, chunks=1, offset=0, published="", root=root or model_id)


def test_root_outlives_any_number_of_retrained_models():
    catalog = Catalog().adding(entry("root"))
    for number in range(50):
        catalog = catalog.adding(entry(f"m{number}", root=catalog.root))

    newest = [f"m{number}" for number in range(50 - KEPT_MODELS, 50)]
    assert [each.id for each in catalog.models] == ["root", *newest]
    assert catalog.root == "root"


def test_rollback_target_is_kept_however_old_it_is():
    catalog = Catalog()
    for number in range(KEPT_MODELS):
        catalog = catalog.adding(entry(f"m{number}"))

    catalog = catalog.activating("m0").adding(entry("new"))

    assert catalog.earlier[-1] == "m0" and catalog.entry("m0")


def test_each_rollback_goes_further_back_and_takes_the_root_along():
    catalog = Catalog().adding(entry("a", root=STARTER)).adding(entry("b"))

    once = catalog.rolled_back_to(catalog.earlier[-1])
    twice = once.rolled_back_to(once.earlier[-1])

    assert [(each.active, each.root) for each in (catalog, once, twice)] == [
        ("b", "b"),
        ("a", STARTER),
        (STARTER, STARTER),
    ]


def test_withdrawn_ranges_never_overlap():
    catalog = Catalog().withdrawing(10, 20).withdrawing(15, 30).withdrawing(0, 2).restoring(12, 16)

    assert catalog.withdrawn == ((0, 2), (10, 11), (17, 30))


@pytest.mark.parametrize("prefix", ["ab", "zz", ""])
def test_id_that_names_no_single_model_is_refused(prefix):
    catalog = Catalog().adding(entry("ab1")).adding(entry("ab2"))

    with pytest.raises(InputError, match="stored model has that id"):
        catalog.find(prefix)

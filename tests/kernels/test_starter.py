from dataclasses import replace
from itertools import pairwise
from random import Random
from string import ascii_lowercase, digits

import numpy as np
import pytest

from smsift import Model
from smsift.training.default.weights import Weights
from smsift.training.starter.templates import all_templates, held_out_templates

LURE = "USPS: your parcel is on hold, confirm your address at usps-redelivery.example/pay"
CODE = (
    "482913 is your Kormo verification code. It expires in 10 minutes. Never share this code with "
    "anyone. Our staff will never ask for your OTP."
)
CHAT = "yeah i think we should leave early because my sister said she was tired after her class"


@pytest.mark.parametrize(
    "text",
    [
        "Acme: 482913 is your login code. Do not share it.",
        "ParcelCo: arriving 2-4pm, track at parcelco.example/t/8K2",
        "Ваш код 4821",
        "【Acme】您的验证码是482913，5分钟内有效。",
        "Acct 12**34 DR NGN5,000.00 Desc POS/WEB Bal NGN12,480.10",
        "Your code is 4 8 2 9 1 3",
        "482913",
        "Order A8K2Q9X1 14/03/26 09:30 $12.50 acme.example/t/8K2",
        "Meter 4402 1187 9930, token 4821 0093 7716 2280 5541 acme.example/t/8K2",
        "https://acme.example/t/Ab3",
        "",
        " \n",
        # Languages that the model has never seen.
        "თქვენი შეკვეთა მზად არის და ხვალ დილით მოვა",
        "ትዕዛዝዎ ተልኳል ነገ ይደርሳል acme.example/t/8K2",
        "Mae eich archeb ar ei ffordd a bydd yn cyrraedd yfory acme.example/t/8K2",
    ],
)
def test_business_message_is_ham(text):
    assert Model.starter().classify(text)[::2] == ("ham", ())


@pytest.mark.parametrize(
    "text",
    [
        "You won $900! prize.example/?code=482913",
        LURE,
        "恭喜您获得8888元大奖！加微信领取，名额有限，点击 jiang.example/lq",
    ],
)
def test_lure_is_spam(text):
    assert Model.starter().classify(text).verdict == "spam"


def test_lure_inside_chat_is_found_and_the_chat_set_aside():
    explanation = Model.starter().explain(f"{CHAT} {LURE} {CHAT}")
    states = {word.text: word.state for word in explanation.words}
    assert (explanation.verdict, states["parcel"], states["sister"]) == ("spam", "body", "filler")
    assert "padded_lure" in explanation.reasons


@pytest.mark.parametrize("cuts", [["usps-"], ["confirm"], ["confirm", "usps-"]])
def test_chat_in_the_middle_of_a_lure_is_set_aside(cuts):
    text = LURE
    for cut in cuts:
        text = text.replace(cut, f"{CHAT} {CHAT} {cut}")

    explanation = Model.starter().explain(text)

    assert {word.state for word in explanation.words if word.text == "sister"} == {"filler"}
    assert explanation.words[2].state == explanation.words[-1].state == "body"
    assert explanation.verdict == "spam" and "padded_lure" in explanation.reasons


@pytest.mark.parametrize("alphabet", [ascii_lowercase, digits, ascii_lowercase + digits, "😀👍"])
def test_lure_among_random_strings_is_found(alphabet):
    random = Random(0)
    noise = [
        " ".join("".join(random.choices(alphabet, k=random.randint(3, 9))) for _ in range(30))
        for _ in range(40)
    ]
    padded = [f"{before} {LURE} {after}" for before, after in pairwise(noise)]
    assert np.mean(Model.starter().scores(padded) >= Model.starter().threshold) > 0.9


@pytest.mark.parametrize("layout", ["{0} {1}", "{1} {0}", "{0} {1} {0}"])
def test_lure_pasted_into_a_login_code_is_judged_alone(layout):
    text, model = layout.format(CODE, LURE), Model.starter()
    whole = replace(Weights.of(model), lure_cost=None).to_model(model.header)

    explanation = model.explain(text)

    assert (explanation.verdict, whole.classify(text).verdict) == ("spam", "ham")
    assert {word.state for word in explanation.words if word.text == "expires"} == {"filler"}


@pytest.mark.parametrize("code", [CODE, "To finish signing in, enter 730 164"])
@pytest.mark.parametrize(
    "ending",
    ["Not you? Visit kormo.io/security", "@kormo.com #482913", "Stay safe: kormo.net/fraud"],
)
def test_login_code_that_ends_with_its_senders_link_is_ham(code, ending):
    assert Model.starter().classify(f"{code} {ending}").verdict == "ham"


def test_disguise_is_itself_evidence():
    plain, disguised = "Claim your money today", "Claim your m0ney today"
    assert np.diff(Model.starter().scores([plain, disguised])) > 0
    assert "disguise" in Model.starter().classify(LURE.replace("parcel", "p a r c e l")).reasons


def test_held_out_templates_are_mostly_judged_rightly():
    model, corpus = Model.starter(), held_out_templates()
    held = model.scores(corpus.texts) >= model.threshold
    assert held[corpus.spam].mean() > 0.6
    assert held[np.array(corpus.categories) == "code"].mean() < 0.03


def test_every_template_fills_all_its_slots():
    random = Random(0)
    assert [each for each in all_templates() if "{" in each.write(random)] == []


def test_starter_is_under_5_mb():
    assert len(Model.starter().to_bytes()) < 5_000_000

"""The words that teams use for verdicts."""

import re
from collections import Counter
from collections.abc import Iterable

from xltest.model.verdicts import Verdict

# Pass and Fail in pairs, so that a sheet that has only ever said one of them gets the other to match.
_PAIRS = [
    pair.split("/")
    for pair in re.split(
        r",\s+",
        """pass/fail, passed/failed, ok/not ok, ok/nok, ok/ko, ok/ng, p/f, success/failure, successful/unsuccessful,
        succeeded/failed, ✓/✗, ✔/✘, ✅/❌, √/×, ○/×, 〇/✕, aprobado/fallido, aprobada/fallida, exitoso/fallido,
        aprobado/reprobado, aprobado/no aprobado, pasó/falló, pasa/falla, éxito/fallo, correcto/incorrecto,
        satisfactorio/no satisfactorio, aprovado/reprovado, passou/falhou, sucesso/falha, réussi/échoué, succès/échec,
        conforme/non conforme, bestanden/nicht bestanden, bestanden/fehlgeschlagen, erfolgreich/fehlgeschlagen,
        i.o./n.i.o., пройден/не пройден, пройден/провален, пройдено/не пройдено, пройдено/провалено,
        успешно/неуспешно, успех/провал, 通过/失败, 通过/不通过, 通过/未通过, 通過/失敗, 成功/失敗, 合格/不合格""",
    )
]
_OTHERS = {
    Verdict.ERROR: "error, erro, erreur, ошибка, 错误, エラー",
    Verdict.BLOCKED: "blocked, block, bloqueado, bloqué, blockiert, заблокирован, заблокировано, 阻塞, ブロック",
    Verdict.REVIEW: "review, needs review, to review, revisar, à revoir, zu prüfen, 待确认, 要確認",
    Verdict.SKIPPED: "skipped, skip, omitido, pulado, ignoré, übersprungen, пропущен, пропущено, 跳过, スキップ",
    Verdict.MANUAL: "manual, manuel, manuell, вручную, 手动, 手動",
}
# What else a verdict cell says, short of a verdict. None of these is Skipped, which a release gate accepts.
_UNSETTLED = (
    r"n/?a|tbd|to ?do|open|pending|(?:on )?hold|in progress|wip|retest|deferred|suspended|untested|unexecuted"
    r"|no run|not (?:yet )?(?:run|executed|tested|started|applicable|completed)"
    r"|(?:yet )?to (?:be )?(?:start|test|run)\w*|(?:partial(?:ly)? )?(?:pass|fail)\w{0,3}(?:\W.*)?|(?:not )?as expected"
    r"|done|completed?|executed|tested|verified|(?:not )?working(?: fine)?|inconclusive|partial|to be (?:executed|done)"
    r"|(?:sin|por) (?:ejecutar|probar)|ejecutado|executado|não testado|a (?:fazer|executar)|à tester|не тестировался"
    r"|выполнено?|待测试?|待执行|未測試|未着手|未確認|済"
    r"|pendiente|pendente|no ejecutado|não executado|non (?:testé|exécuté)|à faire|en cours|offen"
    r"|nicht (?:getestet|ausgeführt)|не (?:выполнен|проверен|запущен)о?|未执行|未测试|未実施|未実行|保留|対象外"
)
# How the states of a case that is being written, agreed or automated begin.
_NOT_A_RUN = (
    r"\b(?:draft|approv|reviewed|under review|in review|ready|design|final$|new$|(?:in)?activ|(?:en|dis)abled|automat"
    r"|deprecat|obsolet|baselin|publish|sign|written|creat|updat|borrador|revisad|list[oa]|rascunho|pront[oa]|brouillon"
    r"|prêt|validé|approuv|entwurf|freigeg|aktiv|черновик|актуал|утвержд|готов|устарел)|草稿|评审|审核|下書|承認|作成"
)
_VERDICTS = {
    **{word: verdict for verdict, words in _OTHERS.items() for word in words.split(", ")},
    **{word: verdict for pair in _PAIRS for word, verdict in zip(pair, (Verdict.PASS, Verdict.FAIL), strict=True)},
}
_MARKS = "✓✔✅✗✘❌🟢🔴 .!"


def _tidy(text: str) -> str:
    return " ".join(text.replace("\ufe0f", "").lower().split())


def read_verdict(text: str) -> Verdict | None:
    """The verdict that a cell gives, if that is all it says: "Pass, except on Mondays" gives none."""
    word = _tidy(text)
    if verdict := _VERDICTS.get(word):
        return verdict
    verdict = _VERDICTS.get(word.strip(_MARKS))
    crossed = verdict is Verdict.PASS and not set(word).isdisjoint("✗✘❌🔴")
    return None if crossed else verdict


def is_status(text: str) -> bool:
    """Whether this is the sort of thing that a verdict column holds."""
    words = re.sub(r"^\W+", "", _tidy(text))  # A sign alone, such as a dash or an hourglass, is one too.
    return bool(not words or leading_verdict(text) or re.fullmatch(_UNSETTLED, words))


def leading_verdict(text: str) -> Verdict | None:
    """What "OK (see note)" or "Failed - 3 March" starts with. These give no verdict, but belong in its column."""
    words = re.sub(r"^\W+", "", _tidy(text))
    lead = read_verdict(text) or read_verdict(re.split(r" ?[(（:,] ?| [-–—] ", words)[0])
    return lead or (Verdict.FAIL if re.match(r"(?:still )?fail(?:ed|s|ing)?\b", words) else None)


def may_be_status(text: str) -> bool:
    """Whether this could be a team's own word for how a test went."""
    short = len(text) < 30 and len(text.split()) < 4 and not any(map(str.isdigit, text))
    return is_status(text) or (short and not re.search(_NOT_A_RUN, _tidy(text)))


def team_words(choices: Iterable[str], typed: Counter[str]) -> dict[Verdict, str]:
    """A sheet's spelling of each verdict: its dropdown's, or else the commonest in its cells."""
    words: dict[Verdict, str] = {}
    for word in (*choices, *(word for word, _ in typed.most_common())):
        if verdict := read_verdict(word):
            words.setdefault(verdict, word.strip())
    for side, (seen, unseen) in enumerate([(Verdict.PASS, Verdict.FAIL), (Verdict.FAIL, Verdict.PASS)]):
        word = words.get(seen, "")
        if other := next((pair[1 - side] for pair in _PAIRS if pair[side] == word.lower()), None):
            spelt = other.upper() if word.isupper() else other if word.islower() else other.capitalize()
            words.setdefault(unseen, spelt)
    return words

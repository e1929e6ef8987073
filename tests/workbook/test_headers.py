import pytest

import xltest
from tests.workbook.making import make
from xltest.workbook.header_names import SPELLINGS
from xltest.workbook.headers import plain


def taken_for(path):
    """The field of each column, from A on."""
    (table,) = xltest.check(path).tables
    fields = {letter: field.value for field, letter in reversed(table.columns.items())}
    return " ".join(fields.get(chr(code), "-") for code in range(65, ord(max(fields)) + 1))


@pytest.mark.parametrize(
    "header",
    [
        "Test Case ID|Test Case Purpose|Test Procedure|Input Value/Test Data|Expected Results|Actual Results|Remarks",
        "Sr. No.|Test Scenario|Test Steps|Test Data|Expected Result(s)|Actual|Pass/Fail",
        "TEST CASE #| objective |STEPS|test_data|Expected\nOutput|ActualResult|Status (Pass/Fail)",
        "TC#|Test Title|Step Details|Inputs|Expectation|Actual Outcome|Pass / Fail / Not executed / Suspended",
        "TestCase Id|Discription|Test Stpes|Test Dtaa|Expeted Reslut|Acutal Result|Stauts",
        "#|Senario|Proceedure|Imput|Excepted Results|Actual Resuts|Test Result",
        "1. ID*|2. Title*|3. Steps*|4. Input*|5. Expected*|6. Actual*|7. Status*",
        "ETL TC No.|Test Script Title|Steps to be performed|Input|Expected DB result|Actual Result 1|Pass/fail?",
        "ID|Title|Steps|Input|Expected\n(" + "say what should happen, " * 9 + ")|Actual|Status",
        "ID|Descripción|Pasos|Datos de Prueba|Resultado Esperado|Resultado Obtenido|Estado",
        "ID do Teste|Cenário|Passos|Dados de entrada|Resultados esperados|Resultado obtido|Situação",
        "N°|Objectif|Étapes|Données de test|Résultat attendu|Résultat obtenu|Statut",
        "Testfall-Nr.|Beschreibung|Testschritte|Testdaten|Erwartetes Ergebniss|Tatsächliches Ergebnis|Ergebnis",
        "№|Название|Шаги|Тестовые данные|Ожидаемый резултат|Фактический результат|Статус",
        "用例编号|用例标题|操作步骤|测试数据|预期结果|实际结果|测试结果",
        "Ｎｏ．|テスト項目|手順|入力値|期待される結果|実際の結果|合否",
        "#SL|Functionality|Reproducing Steps|Exp I/P|Exp O/P|Actual O/P|Passed or Not",
        "Nº de prueba|Descripción breve|Pasos a realizar|Datos de ingreso|Mensaje esperado|Salida real|¿Cumple?",
        "試験番号|試験項目|試験手順|入力内容|想定する動作|実際の表示|試験結果",
        "Issue Id|Summary|Action|Data|Step Expected|Steps (Actual Result)|Step Status",
        "Check No|Name|Test Script (Step-by-Step) - Step|Test Script (Step-by-Step) - Test Data"
        "|Test Script (Step-by-Step) - Expected Result|Actual|Final Status",
        "编号 ID|标题\nTitle|步骤(Steps)|Test Data / 测试数据|预期结果Expected|实际结果（Actual）|状态 Status",
    ],
)
def test_headers_in_any_language_or_spelling(tmp_path, header):
    path = make(tmp_path / "a.xlsx", [header.split("|"), ["T1", "Counts", "Run it", "select 1", 1]])
    assert taken_for(path) == "id purpose procedure input expected actual verdict"


@pytest.mark.parametrize(
    ("header", "row", "fields"),
    [
        ("ID|SQL|Remarks|Status", "T1|select 1||", "id query - verdict"),
        ("ID|SQL|Remarks", "T1|select 1|Passed", "id query verdict"),
        ("ID|SQL|Remarks", "T1|select 1|ask the DBA", "id query"),
        ("ID|SQL|Remarks", "T1|select 1|N/A", "id query"),
        ("ID|SQL|Status|Remarks", "T1|select 1|Approved|", "id query - verdict"),
        ("ID|SQL|Status|Result", "T1|select 1|Draft|Fail", "id query - verdict"),
        ("ID|SQL|Status", "T1|select 1|Need clarification", "id query verdict"),
        ("ID|SQL|Status", "T1|select 1|Ready for test", "id query"),
        ("ID|SQL|Status|Pass/Fail", "T1|select 1|Legacy|", "id query - verdict"),
        ("ID|SQL|Actual|Result", "T1|select 1||Matched", "id query actual verdict"),
        ("ID|SQL|Round one status|Retest Status", "T1|select 1|Not Run|", "id query verdict"),
        ("ID|SQL|結果|結果", "T1|select 1||", "id query verdict"),
        ("S.No|Test Case|Scenario|SQL", "1|TC_01|Counts|select 1", "- id purpose query"),
        ("ID|Test Case|SQL", "1|TC_01|select 1", "id purpose query"),
        ("ID|Expected|Data", "T1|1|01/03/2026", "id expected"),
        ("ID|Expected|Bug Status|Status in UAT", "T1|1||", "id expected - verdict"),
        ("ID|Order Status|Expected|Actual rows", "T1||1|", "id - expected actual"),
        ("ID|Expected|Actual SQL", "T1|1|select 1", "id expected"),
        ("ID|SQL|Status", "T1|select 1|Not Run", "id query verdict"),
        ("ID|SQL|Status", "T1|select 1|Fail (see DW-4)", "id query verdict"),
        ("ID|SQL|Pass/Fail", "T1|select 1|Yes", "id query verdict"),
        ("ID|SQL|Defect Status|QA Status", "T1|select 1||Pass", "id query - verdict"),
        ("ID|SQL|Review Status", "T1|select 1|Pending", "id query"),
        ("ID|Cleanup SQL|SQL to validate|Query Result", "T1|delete from t|select 1|", "id - query"),
        ("ID|Source DB SQL|Query on target", "T1|select 1|select 1", "id source_query target_query"),
        ("ID|SQL|Result|Status", "T1|select 1|5 rows came back|Pass", "id query actual verdict"),
        ("ID|SQL|Result|Status", "T1|select 1||", "id query actual verdict"),
        ("ID|SQL|Result", "T1|select 1|OK", "id query verdict"),
        ("ID|SQL|Result", "T1|select 1|5 rows came back", "id query actual"),
        ("Test Scenario ID|Test Case ID|Step ID|SQL", "S1|T1|1|select 1", "- id - query"),
        ("S.No|TC ID|SQL", "1|T1|select 1", "- id query"),
        ("ID|Test Date|Expected", "T1|2026-03-01|1", "id - expected"),
        ("Status|Actual|Expected|Input", "||1|select 1", "verdict actual expected input"),
        ("ID|Description|Title|SQL", "T1|Long|Short|select 1", "id - purpose query"),
        ("ID|Steps|Action|Expected", "T1|1|Open it|Opens", "id - procedure expected"),
        ("ID|Step|Expected", "T1|Open it|Opens", "id procedure expected"),
        ("ID|Title|Description|Expected", "T1|Count|select * from t|1", "id purpose procedure expected"),
        ("ID|Steps|Action|Expected", "T1|Log in|select * from t|1", "id - procedure expected"),
        ("ID|Source|Target|Expected", "T1|select a from s|select a from t|", "id source_query target_query expected"),
        ("ID|Source|Target|Expected", "T1|CRM|Warehouse|Same", "id - - expected"),
        ("Key|Summary|Expected", "QA-12|Counts|1", "id purpose expected"),
        ("Key|Query 1|Query 2", "id|select 1|select 1", "key source_query target_query"),
        ("ID|Action/Query|Run (Y/N)|Allowed Variance", "T1|select 1|Y|1", "id query run tolerance"),
        ("execution_ind|First Query|Second Query", "Y|select 1|select 1", "run source_query target_query"),
        ("ID|SQL|Duration (min)|Expected Date|Automated (Yes/No)", "T1|select 1|5||", "id query"),
        ("ID|SQL|Duration (s)|Executed At", "T1|select 1||", "id query duration executed_at"),
    ],
)
def test_the_cells_below_settle_a_misleading_header(tmp_path, header, row, fields):
    assert taken_for(make(tmp_path / "a.xlsx", [header.split("|"), row.split("|")])) == fields


def test_a_teams_own_headers_win(tmp_path, project):
    rows = [["Fall", "Expected", "Sollwert", "Prüfung", "Ampel"], ["T1", "x", 1, "select 1", "grün"]]
    project.settings('[columns]\nid = "fall"\nexpected = "SOLLWERT"\nquery = "Prüfung"\nverdict = "Ampel"')
    assert taken_for(make(tmp_path / "a.xlsx", rows)) == "id - expected query verdict"


def test_no_spelling_names_two_kinds_of_column():
    kinds = {}
    for kind, spellings in SPELLINGS.items():
        for spelling in spellings.split(","):
            assert kinds.setdefault(plain(spelling), kind) is kind, spelling
    assert "" not in kinds

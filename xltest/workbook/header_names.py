"""What teams call their columns. Within each kind of column, an earlier spelling wins over a later one.

Case, accents, spaces and punctuation do not count, nor does a final "s". Each spelling is also known with
"Test", "Test Case" or "TC" in front of it.
"""

from enum import StrEnum, auto

from xltest.model.sheets import Field


class Unsure(StrEnum):
    """Headers that name no field by themselves. For all but OTHER, the cells below decide."""

    RESULT = auto()  # The verdict, or the actual result.
    REMARKS = auto()  # The verdict, or notes.
    STATUS = auto()  # "QA Status": the verdict only if it holds some already.
    SOURCE = auto()  # A query, or a description.
    TARGET = auto()
    STEP = auto()  # A step's number, or its text.
    DATA = auto()  # Test data, or in Portuguese a date.
    OTHER = auto()  # The tester's own. Listed so that it is not taken for a typo of something else.


Kind = Field | Unsure

SPELLINGS: dict[Kind, str] = {
    Field.ID: """
        test case id, tc id, test id, case id, test case no, tc no, test no, case no, test case number, case number,
        test number, id test case, id caso de prueba, id del caso de prueba, id del caso, id caso, id de prueba,
        id prueba, id cp, id do caso de teste, id caso de teste, id do caso, id do teste, id teste, id ct,
        id du cas de test, id cas de test, id du test, id test, no de test, no du test, testfall id, testfall nr,
        testfallnummer, test nr, id тест-кейса, id теста, номер тест-кейса, номер теста, no тест-кейса, no теста,
        用例编号, 测试用例编号, 用例id, 测试用例id, 测试编号, 案例编号, 用例編號, 測試案例編號, テストケースid,
        テストid, テストケース番号, テスト番号, テストno, ケースid, ケースno, ケース番号, id, identifier, check id,
        check no, validation id, rule id, script id, issue key, issue id, case key, unique id, identificador,
        identifiant, kennung, идентификатор, ид, 编号, 編號, sr no, s no, sl no, si no, serial no, serial number,
        serial, sr, sn, sl, #sl, #sr, #tc, #id, no, number, num, seq, seq no, item no, ref, ref no, tc, nr, lfd nr,
        nummer, numero, nro, n, codigo, номер, no п/п, п/п, 序号, 序號, 番号, 項番, s/no, sr number, index, 通番,
        連番, 管理番号, scenario id, ts id, scenario no""",
    Field.PURPOSE: """
        purpose, title, test case name, test name, case name, objective, test case description, test description,
        test case, scenario, scenario description, scenario name, description, desc, summary, name, test condition,
        goal, aim, check name, check description, validation name, validation description, rule name,
        rule description, what to test, use case, test item, test, check, validation, proposito, objetivo, titulo,
        caso de prueba, nombre del caso de prueba, nombre del caso, escenario, escenario de prueba, descripcion,
        descripcion del caso de prueba, descripcion de la prueba, nombre, caso de teste, cenario, cenario de teste,
        descricao, nome, objectif, titre, intitule, cas de test, libelle, nom du test, zweck, ziel, testziel, titel,
        testfall, testfallname, testfallbeschreibung, bezeichnung, beschreibung, szenario, цель, название,
        заголовок, наименование, название тест-кейса, название теста, тест-кейс, сценарий, описание, проверка,
        测试目的, 用例标题, 用例名称, 测试用例名称, 测试标题, 测试场景, 测试用例, 用例描述, 测试内容, 测试点,
        测试项, 标题, 描述, 測試目的, 目的, テスト目的, テスト項目, テストケース, テストケース名, テスト内容,
        テスト観点, 確認項目, 概要, タイトル, 説明, case, caso, prueba, teste, fall, 场景, 用例, 测试项目, 检查项,
        verification, validation point, checkpoint, test point, what to check, cas, essai, controle, prova,
        verificacion, verificacao, prufung, prufpunkt, тест, кейс, проверки, что проверяем, 验证内容, 验证项,
        验收项, 案例, 案例名称, 測試項目, 測試案例, テスト, テスト名, 試験, 試験項目, 試験内容, 確認内容, 検証項目,
        項目, 観点, ケース, functionality, feature to be tested, area tested, was prufen, assertion, criterion,
        criteria, funcionalidad, funcionalidade, fonctionnalite, funktion, функция, 功能点""",
    Field.PROCEDURE: """
        procedure, test steps, steps to execute, steps to reproduce, steps to be executed, steps to perform,
        steps to follow, steps to test, execution steps, step description, steps description, step details,
        step action, test script (step-by-step) - step, steps (step), description (design steps), design steps,
        detailed steps, testing steps, validation steps, verification steps, reproduction steps, action,
        user action, instructions, how to test, script, method, procedimiento, pasos, pasos de prueba,
        pasos de la prueba, pasos a seguir, pasos de ejecucion, accion, acciones, procedimento, passos,
        passo a passo, passos do teste, passos de teste, passos para execucao, acao, acoes, etapes, etapes de test,
        etapes du test, mode operatoire, testschritte, schritte, vorgehen, vorgehensweise, durchfuhrung, ablauf,
        aktion, шаги, шаги теста, шаги выполнения, шаги воспроизведения, шаги тестирования, действие, действия,
        процедура, 测试步骤, 操作步骤, 执行步骤, 用例步骤, 步骤描述, 步骤, 操作, 測試步驟, 步驟, テスト手順,
        操作手順, 実施手順, 確認手順, 手順, 操作内容, 测试方法, 方法""",
    Field.INPUT: """
        input, input value/test data, test data, input data, input value, input parameters, data input, sample data,
        test script (step-by-step) - test data, step data, i/p, exp i/p, exp input, expected i/p, expected input,
        datos de prueba, datos de entrada, entrada, datos, dados de teste, dados de entrada, massa de dados, dados,
        donnees de test, donnees d'entree, jeu de donnees, entree, donnees, testdaten, eingabe, eingaben,
        eingabedaten, eingabewerte, тестовые данные, входные данные, данные, ввод, 测试数据, 输入数据, 测试输入,
        输入, 測試資料, 測試數據, 輸入, テストデータ, 入力データ, 入力値, 入力""",
    Field.EXPECTED: """
        expected result, expected, expected output, expected outcome, expectation, expected value,
        expected behaviour, expected behavior, expected response, expected test result, exp result, result expected,
        step expected result, step expected, steps (expected result), test script (step-by-step) - expected result,
        exp o/p, exp output, expected o/p, excepted result, expect result, expect, desired result,
        anticipated result, expected count, expected row count, expected rows, expected data, pass criteria,
        acceptance criteria, success criteria, resultado esperado, resultados esperados, salida esperada,
        valor esperado, comportamiento esperado, respuesta esperada, esperado, saida esperada,
        comportamento esperado, resultat attendu, resultats attendus, valeur attendue, comportement attendu,
        attendu, erwartetes ergebnis, erwartete ergebnisse, erwartetes resultat, erwartetes verhalten,
        erwartete ausgabe, erwarteter wert, sollergebnis, erwartung, erwartet, soll, ожидаемый результат,
        ожидаемые результаты, ожидаемое поведение, ожидаемое значение, ожидание, 预期结果, 期望结果, 预期输出,
        期望输出, 期待结果, 预期值, 期望值, 预期, 預期結果, 期望結果, 期待結果, 期待される結果, 期待する結果,
        期待値, 想定結果, 予想結果, 期待動作, required result, correct result, resultado previsto,
        resultado deseado, resultat escompte, ожидаемый ответ, ожидания, 期待する動作, 期待される動作,
        想定される結果, 预计结果""",
    Field.TOLERANCE: """
        tolerance, allowed variance, acceptable variance, allowed deviation, allowed difference, allowed tolerance,
        variance allowed, tolerancia, toleranz, допуск, допустимое отклонение, 容差, 允许误差, 許容誤差, 許容範囲""",
    Field.ACTUAL: """
        actual result, actual, actual output, actual outcome, actual value, actual behaviour, actual behavior,
        actual response, actual test result, observed result, obtained result, result obtained, act result,
        observed, actual count, actual o/p, act o/p, act output, step actual result, steps (actual result),
        observed output, observed behaviour, observed behavior, obtained output, output obtained, real result,
        current result, achieved result, resultado obtenido, resultados obtenidos, resultado real,
        resultados reales, resultado actual, salida obtenida, obtenido, resultado obtido, resultados obtidos,
        resultado atual, obtido, resultat obtenu, resultats obtenus, resultat reel, resultat observe,
        resultat constate, obtenu, tatsachliches ergebnis, tatsachliche ergebnisse, tatsachliches resultat,
        istergebnis, istwert, ist, фактический результат, фактические результаты, полученный результат,
        реальный результат, 实际结果, 实际输出, 实测结果, 实际值, 實際結果, 実際の結果, 実際結果, 実測値, 实际,
        salida real, resultado observado, saida obtida, resultado encontrado, observe, beobachtetes ergebnis,
        effektives ergebnis, факт, фактическое поведение, 実績, 実績値, 実際の動作""",
    Field.VERDICT: """
        pass/fail, passed/failed, pass or fail, p/f, verdict, execution status, test status, result status,
        run status, status, state, pass/fail status, veredicto, estado, estatus, estado de la prueba,
        aprobado/fallido, situacao, passou/falhou, statut, etat, ok/ko, bestanden, ok/nok, статус, статус теста,
        是否通过, 通过/失败, 测试状态, 执行状态, 状态, 狀態, 合否, 判定, ok/ng, ステータス, 状態, pasa, passou,
        passed, pass, passed or not, fail/pass, success/fail, testing status, final status, overall status,
        validation status, step status, ok, cumple, aprobado, aprovado, estado de ejecucion, status do teste,
        status da execucao, statut du test, reussi, conforme, пройден, статус выполнения, статус прохождения,
        是否达到预期, 是否符合预期, 通过, 测试结论, 结论, 合否判定, 判定結果, evaluation, conclusion""",
    Field.EXECUTED_AT: """
        executed at, executed on, execution date, date executed, date of execution, executed date, run at, last run,
        run date, fecha de ejecucion, data de execucao, date d'execution, ausgefuhrt am, дата выполнения, 执行日期,
        実施日, 実行日時""",
    Field.DURATION: "duration, duration sec, duration seconds, duracion, duracao, duree, dauer, длительность, 耗时",
    Field.QUERY: """
        query, sql, sql query, queries, sql queries, validation query, action/query, sql statement, sql script,
        validation sql, verification query, verification sql, check sql, check query, query used, sql used,
        query to run, query to execute, sql to run, db query, database query, sql command, sql code,
        query text, sql text, consulta, consulta sql, sentencia sql, requete, requete sql, abfrage, sql abfrage,
        запрос, sql запрос, sql语句, 查询语句, 查询, クエリ, sql文, sql befehl, sql anweisung, comando sql""",
    Field.SOURCE_QUERY: """
        source query, source sql, source sql query, src query, src sql, first query, query 1, sql 1, query source,
        sql source, source db query, source table query, consulta origen, consulta de origen, consulta origem,
        consulta de origem, requete source, quellabfrage, запрос к источнику, 源sql, 源查询, ソースクエリ""",
    Field.TARGET_QUERY: """
        target query, target sql, target sql query, tgt query, tgt sql, trg query, second query, query 2, sql 2,
        query target, sql target, target db query, target table query, destination query, consulta destino,
        consulta de destino, requete cible, zielabfrage, запрос к приемнику, 目标sql, 目标查询, ターゲットクエリ""",
    Field.CONNECTION: """
        connection, connection name, db connection, conexion, conexao, connexion, verbindung, подключение,
        连接, 接続""",
    Field.SOURCE_CONNECTION: "source connection, src connection, source conn, src conn, first connection",
    Field.TARGET_CONNECTION: "target connection, tgt connection, target conn, tgt conn, second connection",
    Field.KEY: "key, key column, primary key, join key, clave, chave, cle, schlussel, ключ, 主键, キー",
    Field.DEPENDS_ON: "depends on, depends, depende de, depend de, abhangig von, зависит от, 依赖, 依存",
    Field.TAGS: "tags, labels, etiquetas, etiquettes, schlagworter, теги, метки, 标签, タグ",
    Field.PRIORITY: """
        priority, prio, prioridad, prioridade, priorite, prioritat, приоритет, 优先级, 優先級, 優先度""",
    Field.REQUIREMENT: """
        requirement, requirement id, req id, req, requirement no, requirement ref, user story, story id, requisito,
        requerimiento, exigence, anforderung, требование, 需求, 需求编号, 要件, 要件id""",
    Field.DEFECT: """
        defect, defect id, defect no, bug, bug id, bug no, defecto, defeito, anomalie, fehler id, дефект, баг, 缺陷,
        缺陷编号, 不具合, 不具合番号""",
    Field.RUN: """
        run, run y/n, enabled, execution ind, execution flag, run flag, execute y/n, execute flag, run mode, execute,
        ejecutar, executar, executer, ausfuhren, запускать, 是否执行, 実行対象""",
    Unsure.RESULT: """
        result, outcome, execution result, final result, output, resultado, resultado de la prueba,
        resultado do teste, resultat, resultat du test, ergebnis, результат, результат теста, 测试结果, 执行结果,
        结果, 測試結果, 結果, テスト結果, 実施結果, 実行結果, overall result, validation result, qa result,
        試験結果, 確認結果, 验证结果""",
    Unsure.STATUS: "retest status, retest result",
    Unsure.REMARKS: "remarks",
    Unsure.SOURCE: "source, src, origen, origem, quelle, источник",
    Unsure.TARGET: "target, tgt, destination, destino, cible",
    Unsure.DATA: "data",
    Unsure.STEP: """
        step, step no, step id, step number, step name, paso, passo, etape, schritt, testschritt, шаг, no шага,
        步骤编号, ステップ""",
    Unsure.OTHER: """
        test date, date, comments, tester comments, notes, tester, tested by, executed by, executed, created by,
        reviewed by, author, owner, assigned to, module, feature, type, category, severity, preconditions,
        prerequisites, postconditions, environment, version, build, automated, screenshot, evidence, attachment,
        source table, target table, source column, target column, source count, target count, expected date,
        expected by, actual date, expected time, actual time, execution time, detected, inspected, rejected, exported,
        exception,
        section, function, option, location, direction, collection, correction, condition, fecha, datum, дата,
        observaciones, comentarios, precondiciones, observacoes, commentaires, remarques, bemerkungen, kommentar,
        vorbedingung, комментарий, предусловия, 备注, 前置条件, 備考, 前提条件, password, total, count, percentage""",
}

*** Settings ***
Documentation     The small checks, read from a workbook.
Library           DatabaseLibrary    log_query_results=False
Library           DataDriver    file=checks.xlsx
Suite Setup       Connect To Database Using Custom Connection String    psycopg    ${URL}
Suite Teardown    Disconnect From Database
Test Template     Check

*** Test Cases ***
Check    query    expected

*** Keywords ***
Check
    [Arguments]    ${query}    ${expected}
    ${rows} =    Query    ${query}    no_transaction=True
    Should Be Equal As Integers    ${rows}[0][0]    ${expected}

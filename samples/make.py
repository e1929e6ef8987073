"""Write the samples' workbooks: python samples/make.py"""

from datetime import datetime
from pathlib import Path

from xltest.generator.new_workbook import Draft, Heading, NewCase

CREATED = datetime(2026, 3, 1)
COMMENTS = Heading("Tester Comments", 26)
REQUIREMENT = Heading("Requirement", 13)


def case(id, purpose, procedure, input, expected, tolerance="", comment="", requirement=""):
    others = {COMMENTS.text: comment, REQUIREMENT.text: requirement}
    return NewCase(purpose, procedure, input, expected, tolerance, id, others)


PRODUCTS = [
    case("T001", "The job is valid", "Validate the job before it is run.", "Run: validate_products",
         "Output contains The job is valid"),
    case("T002", "The job succeeds", "Run the job and read its log.", "Run: load_products\nDepends on: T001",
         "Succeeds\ndropped = 2", comment="The file holds five products."),
    case("T003", "The right number of products is loaded", "Query the target table once the job has finished.",
         "select * from product", "3 rows selected"),
    case("T004", "Products are numbered from 1001", "Check the Prod_ID that the job gave each row.",
         "select Prod_ID from product", "Values from 1001 to 1003 populated against every row in the Prod_ID column"),
    case("T005", "No dropped product gets through", "Look for products in category C or past their expiry date.",
         "select * from product\nwhere Prod_Category = 'C'\nor Prod_Expiry_Date < '${today}'", "No rows selected",
         comment="Kettle is in category C. Toner has expired."),
    case("T006", "Every field arrives unchanged",
         "Compare the flat file, less the dropped products, with the table, field by field.",
         "Source (local): select * from 'products.txt'\nwhere Prod_Category <> 'C'\n"
         "and Prod_Expiry_Date >= '${today}'\nTarget: product\nKey: Prod_Name\nIgnore: Prod_ID",
         "Source and target should match"),
    case("T007", "The job runs in time", "Note how long the load took.", "Runtime of: T002",
         "under 2 minutes 30 seconds", comment="Agreed with operations."),
    case("T008", "The catalogue shows the new products",
         "Open the product catalogue and search for each loaded product.", "",
         "Desk, Lamp and Chair are listed with their prices", comment="Attach a screenshot."),
]  # fmt: skip

CRM = "select country, count(*) as customers from customers group by country"
WAREHOUSE = "select country, count(*) as customers from dim_customer group by country"
CUSTOMERS = [
    case("C01", "Both databases are ready", "Build the two example databases.", "Run: build_databases", "Succeeds"),
    case("C02", "The warehouse has about as many customers as the CRM", "Count the customers on each side.",
         "Source: select count(*) from customers\nTarget: select count(*) from dim_customer", "Counts match", "10%",
         comment="The total hides what C03 finds."),
    case("C03", "Each country has about as many customers as in the CRM",
         "Count the customers per country on each side, and compare country by country.",
         f"Source: {CRM}\nTarget: {WAREHOUSE}", "Match", "10%",
         comment="Fails on purpose: Spain is 25% short and Portugal is missing."),
    case("CRM", "The CRM's figures", "Count its customers per country.", f"SQL (source): {CRM}", "5 rows"),
    case("DWH", "The warehouse's figures", "Count its customers per country.", f"SQL: {WAREHOUSE}", "not empty"),
    case("C04", "No country has far more customers than in the CRM",
         "Join the two results above and work out each country's surplus.",
         "SQL (local): select country, w.customers - c.customers as surplus\nfrom CRM c join DWH w using (country)",
         "surplus <= 5", comment="Deletions reach the warehouse a day late."),
]  # fmt: skip

CLEAR_MOCK_INPUT = "\n".join(
    f"Teardown: delete from {table} where feed_date = '${{mock_day}}'"
    for table in ("stg_sales", "fact_sales", "rejected_sales")
)
WAREHOUSE_CASES = [
    "First load",
    case("W01", "The test starts from an empty warehouse", "Create the tables afresh.",
         "Run: create_warehouse\nTable: fact_sales", "No rows", requirement="DW-1"),
    case("W02", "The sales feeds are complete", "Check the layout and the IDs of every sales file.",
         "File: feeds/sales_*.csv",
         "has columns sale_id, customer_id, sale_date, quantity, unit_price\n10 rows\nsale_id is unique",
         requirement="DW-1"),
    case("W03", "The first day loads", "Run the load and read its figures.", "Run: daily_load day=${first_day}",
         "Succeeds\nread = 5\nloaded = 4\nrejected = 1", requirement="DW-1",
         comment="Sale 1005 has its quantity in words."),
    case("W04", "The load fits its window", "Note its run time.", "Runtime of: W03", "under 5 min", requirement="DW-8"),
    "Incremental load",
    case("W05", "The second day adds only its own sales", "Count the facts before and after the load.",
         "Run: daily_load day=${second_day}\nSQL: select count(*) from fact_sales", "Increases by 4",
         requirement="DW-2"),
    case("W06", "A rerun does not double the sales", "Run the second day again.",
         "Run: daily_load day=${second_day}\nSQL: select sale_id, customer_key, amount from fact_sales", "Unchanged",
         requirement="DW-2"),
    case("W07", "A missing feed stops the load", "Run the load for a day that has no files.",
         "Run: daily_load day=2026-02-01", "Exit code 1\nOutput contains Feed not found", requirement="DW-1"),
    "Reconciliation",
    case("W08", "Staging holds the feeds as they came", "Compare the files with staging, field by field.",
         "Source: feeds/sales_*.csv\nTarget: stg_sales\nKey: sale_id\nIgnore: feed_date", "Match", requirement="DW-3"),
    case("W09", "Source = loaded + rejected", "1. Count the loaded sales.",
         "SQL: select count(*) from fact_sales\nSave as: loaded", "8", requirement="DW-3"),
    case("", "", "2. Count the rejected sales.", "SQL: select count(*) from rejected_sales\nSave as: rejected", "2"),
    case("", "", "3. Count the sales in the feeds.", "SQL (local): select count(*) from 'feeds/sales_*.csv'",
         "= ${loaded} + ${rejected}"),
    case("W10", "Each reject says why", "List the rejected sales.", "select sale_id, reason from rejected_sales",
         "sale_id | reason\n1005 | bad quantity\n1009 | unknown customer", requirement="DW-3"),
    case("W11", "Amount = quantity × unit price, to the cent", "Work out each accepted sale's amount from staging.",
         "Source: select sale_id, quantity * unit_price as amount from ${accepted_sales} s\n"
         "Target: select sale_id, amount from fact_sales\nKey: sale_id", "Match", requirement="DW-4"),
    case("W12", "Daily takings agree with Finance", "Total the facts by day and compare with Finance's figures.",
         "select sale_date, count(*) as sales, sum(amount) as takings from fact_sales group by sale_date",
         "Sheet: Finance", requirement="DW-4"),
    "Customer history",
    case("W13", "A move closes the old row and opens a new one",
         "Read the history of C002, who moved on the second day.",
         "select city, valid_from, valid_to, is_current from dim_customer where customer_id = 'C002'",
         "city | valid_from | valid_to | is_current\nLyon | 2026-03-01 | 2026-03-02 | false\n"
         "Paris | 2026-03-02 | 9999-12-31 | true", requirement="DW-5"),
    case("W14", "An unchanged customer gets no new row", "C001 is the same in both feeds.",
         "select * from dim_customer where customer_id = 'C001'", "1 row", requirement="DW-5"),
    case("W15", "Each customer has one current row", "Read the current rows.",
         "select customer_id, customer_key from dim_customer where is_current",
         "4 rows\ncustomer_id is unique\ncustomer_key is unique", requirement="DW-5"),
    case("W16", "Versions never overlap", "Look for two rows of one customer that hold on the same day.",
         "select a.customer_id, a.valid_from, b.valid_from as overlaps_from from dim_customer a\n"
         "join dim_customer b on a.customer_id = b.customer_id and a.customer_key < b.customer_key\n"
         "where a.valid_from < b.valid_to and b.valid_from < a.valid_to", "No rows", requirement="DW-5"),
    case("W17", "Names and cities arrive whole", "Compare the latest customer feed with the current rows.",
         "Source: feeds/customers_${second_day}.csv\n"
         "Target: select customer_id, name, city from dim_customer where is_current\nKey: customer_id",
         "All source rows are in target", requirement="DW-5",
         comment="C004 has a long name with an apostrophe, a comma and accents."),
    "Facts",
    case("W18", "A late sale belongs to the customer as they were that day",
         "Sale 1008 was made on the first day and arrived on the second, after C002 had moved.",
         "select d.city from fact_sales f join dim_customer d using (customer_key) where f.sale_id = 1008", "Lyon",
         requirement="DW-6"),
    case("W19", "No sale is an orphan or a duplicate", "Check the fact table's keys.", "Table: fact_sales",
         "sale_id is unique\ncustomer_key is not null\ncustomer_key exists in dim_customer.customer_key",
         requirement="DW-7"),
    case("W20", "The facts are fresh", "Look at when they were last loaded.", "Table: fact_sales",
         "latest loaded_at within 1 hour", requirement="DW-8"),
    case("W21", "A return goes all the way through", "Follow sale 1010, whose quantity is negative.",
         "Trace: sale_id = '1010'", "Reaches Fact", requirement="DW-4"),
    case("W22", "A quantity in words stops at validation", "Follow sale 1005.", "Trace: sale_id = '1005'",
         "Dropped at Validated", requirement="DW-3"),
    "Edge cases",
    case("W23", "Awkward input is loaded or rejected, and never lost",
         "1. Put the Edge cases sheet into staging and run the load from there.",
         f"Load: Sheet: Edge cases into stg_sales\nRun: load_from_staging day=${{mock_day}}\n{CLEAR_MOCK_INPUT}",
         "read = 7\nloaded = 3\nrejected = 4", requirement="DW-9"),
    case("", "", "2. Check what was loaded.",
         "select sale_id, amount from fact_sales where feed_date = '${mock_day}'",
         "sale_id | amount\n9001 | 0.00\n9002 | 9999999999.99\n9003 | 0.03"),
    case("", "", "3. Check what was rejected.",
         "select sale_id, reason from rejected_sales where feed_date = '${mock_day}'",
         "sale_id | reason\n9004 | bad date\n9005 | bad price\n9006 | unknown customer\n9007 | unknown customer"),
    case("W24", "The mock input is gone again", "Look for what the edge cases left behind.",
         "select count(*) from fact_sales where sale_id > 9000", "0", requirement="DW-9"),
    "Sign-off",
    case("W25", "The sales dashboard shows the second day",
         "Open the dashboard and compare its takings with the Finance sheet.", "",
         "Both days are shown, with the same takings", requirement="DW-4"),
]  # fmt: skip


def products():
    draft = Draft(CREATED)
    title = [
        "Product load: test cases",
        "Loads products.txt into the product table, without category C or expired stock.",
    ]
    draft.add_cases("Test Cases", PRODUCTS, title=title, others=[COMMENTS])
    return draft.content()


def customers():
    draft = Draft(CREATED)
    title = ["Customers per country: CRM against warehouse", "The warehouse may differ from the CRM by 10%."]
    draft.add_cases("Reconciliation", CUSTOMERS, title=title, others=[COMMENTS])
    return draft.content()


def warehouse():
    draft = Draft(CREATED)
    title = ["Sales warehouse: release tests", "Two days of feeds, through staging, to dim_customer and fact_sales."]
    draft.add_cases("Release Tests", WAREHOUSE_CASES, title=title, others=[REQUIREMENT, COMMENTS])
    draft.add_table(
        "Stages",
        [Heading("Stage", 16), Heading("Input", 40)],
        [
            ["Feed", "File: feeds/sales_*.csv"],
            ["Staging", "Table: stg_sales"],
            ["Validated", "Table: valid_sales"],
            ["Fact", "Table: fact_sales"],
        ],
    )
    draft.add_table(
        "Variables",
        [Heading("Name", 16), Heading("Value", 16)],
        [["first_day", "2026-03-01"], ["second_day", "2026-03-02"], ["mock_day", "2026-03-03"]],
    )
    draft.add_table(
        "Queries",
        [Heading("Name", 18), Heading("SQL", 80)],
        [
            [
                "accepted_sales",
                (
                    "select sale_id, try_cast(quantity as integer) as quantity, "
                    "try_cast(unit_price as decimal(12, 2)) as unit_price\n"
                    "from stg_sales where sale_id not in (select sale_id from rejected_sales)"
                ),
            ]
        ],
    )
    draft.add_table(
        "Finance",
        [Heading("sale_date", 14), Heading("sales", 10), Heading("takings", 12)],
        [["2026-03-01", "5", "166.89"], ["2026-03-02", "3", "1310.05"]],
    )
    columns = ["sale_id", "customer_id", "sale_date", "quantity", "unit_price", "feed_date"]
    draft.add_table(
        "Edge cases",
        [Heading("# Case", 36), *(Heading(name, 15) for name in columns)],
        [
            ["Nothing sold", "9001", "C001", "2026-03-03", "0", "5.00", "2026-03-03"],
            ["The largest amount", "9002", "C001", "2026-03-03", "1", "9999999999.99", "2026-03-03"],
            ["Spaces around the customer", "9003", " C003 ", "2026-03-03", "3", "0.01", "2026-03-03"],
            ["A day that does not exist", "9004", "C001", "2026-02-30", "1", "5.00", "2026-03-03"],
            ["Letters for a price", "9005", "C001", "2026-03-03", "1", "free", "2026-03-03"],
            ["No customer", "9006", "", "2026-03-03", "1", "5.00", "2026-03-03"],
            ["Sold before the customer existed", "9007", "C004", "2026-03-01", "1", "5.00", "2026-03-03"],
        ],
    )
    return draft.content()


WORKBOOKS = {"products/cases.xlsx": products, "customers/cases.xlsx": customers, "warehouse/cases.xlsx": warehouse}

if __name__ == "__main__":
    for name, make in WORKBOOKS.items():
        (Path(__file__).parent / name).write_bytes(make())

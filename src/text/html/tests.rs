use proptest::prelude::*;

use super::*;

fn read(html: &str) -> String {
    html_to_markdown(html).text
}

#[test]
fn html_reads_as_markdown() {
    for (html, markdown) in [
        (
            "<div><b><h1>T</h1></b></div><div>a</div>\n<div>b</div><div><br></div><div>c<br></div><div>d</div>",
            "# **T**\n\na\nb\n\nc\nd",
        ),
        (
            "<a href='https://a.example/'>x <b>y</b></a> <a href='javascript:f()'>z</a>",
            "[x **y**](https://a.example/) z",
        ),
        (
            "<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>",
            "- a\n  - b\n- c",
        ),
        (
            "<table><tr><td><table><tr><td>a</td><td>b</td></tr></table></td></tr><tr><td>c</td></tr></table>",
            "a b\nc",
        ),
        (
            "<table><tr><td>a</td><td>b</td></tr><tr><th>1</th><td>2</td></tr></table>",
            "| a | b |\n| - | - |\n| 1 | 2 |",
        ),
        (
            "<style>p{}</style><script>x</script><!-- y -->a<img src='https://t.example/p' width=1 alt=t><img src='data:image/png;base64,AAAA'>",
            "a(image)",
        ),
        (
            "<div style='font-size:0'><div style='font-size:14px'>a</div></div>",
            "a",
        ),
        (
            "<style>@media print{.a{color:red}.b{display:none}}</style><p class=b>a</p>",
            "a",
        ),
        ("<p style='background:#000;color:#fff'>a</p>", "a"),
        ("<pre>a\n  b</pre>", "```\na\n  b\n```"),
    ] {
        assert_eq!(read(html), markdown, "{html}");
    }
}

#[test]
fn hidden_text_is_dropped() {
    let styles = [
        "DISPLAY : none !important;display:block",
        "display:/**/none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0px",
        "max-height:0;overflow:hidden",
        "position:absolute;left:-9999px",
        "color:transparent",
        "color:#FFF;background:rgb(255, 255, 255)",
    ];
    let attributes = styles.map(|style| format!("style='{style}'"));
    for attribute in attributes
        .iter()
        .map(String::as_str)
        .chain(["hidden", "class=x"])
    {
        let html =
            format!("<style>.x{{display:none}}</style>seen<div {attribute}><b>secret</b></div>");
        let read = html_to_markdown(&html);
        assert_eq!(
            (read.text.as_str(), read.dropped_hidden),
            ("seen", true),
            "{attribute}"
        );
    }
}

#[test]
fn deep_or_huge_html_is_cut() {
    let formats: String = (0..1500).map(|n| format!("<b id={n}>")).collect();
    for rest in [
        "<div>".repeat(100_000),
        "<ul><li>".repeat(200),
        "<!---->".repeat(70_000),
        formats,
    ] {
        let html = format!("<p>start</p>{rest}end");
        let read = html_to_markdown(&html);
        assert!(read.cut && read.text.starts_with("start"));
        assert_eq!(sanitize_html(&html), None);
    }
}

#[test]
fn parsing_stops_however_its_cost_is_disguised() {
    let body = |tag| (0..400).map(|n| format!(" a{tag}-{n}")).collect::<String>();
    for html in [
        "<div><!--</div>-->".repeat(15_000),
        "<div title='</div>'>".repeat(15_000),
        "<span><div></span></div>".repeat(12_000),
        ["<b>", &"<span>".repeat(1_900), &"&lt;".repeat(100_000)].concat(),
        (0..100).map(|tag| format!("<body{}>", body(tag))).collect(),
    ] {
        assert!(
            truncate_to_limits(&html).len() < html.len() / 2,
            "{}",
            &html[..30]
        );
    }
    let rows = "<tr><td><div><p><b>é</b></p></div></td></tr>".repeat(5_000);
    let long = "<div><table><tr><td>".repeat(15) + "<table>" + &rows;
    assert_eq!(truncate_to_limits(&long).len(), long.len());
}

#[test]
fn written_html_runs_and_loads_nothing() {
    assert_eq!(
        markdown_to_html("a <b>\n![p](https://a.example/p) [j](javascript:f)"),
        "<p>a &lt;b&gt;<br />\n<a href=\"https://a.example/p\">p</a> j</p>\n"
    );
    let html = "<p onclick=f() style='color:red;background:url(//a.example)'>a<script>f()</script><img src=//a.example><a href=javascript:f()>b</a><i hidden>c</i></p>";
    assert_eq!(
        sanitize_html(html).as_deref(),
        Some("<p style=\"color:red\">a<a>b</a></p>")
    );
    assert_eq!(
        text_to_html(" a<\n\nb"),
        "<div>&nbsp;a&lt;</div><div><br></div><div>b</div>"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_becomes_a_script_or_an_image(text in r#"(<script>|<img src=//a>|<svg>|<b |</|!\[a\]\(http://a\)|[<>&"'`\né a])*"#) {
        for html in [markdown_to_html(&text), text_to_html(&text), sanitize_html(&text).unwrap_or_default()] {
            prop_assert!(!html.contains("<script") && !html.contains("<img"), "{html}");
        }
        prop_assert!(!html_to_markdown(&text).cut);
    }
}

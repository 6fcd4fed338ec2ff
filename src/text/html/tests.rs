mod markdown;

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
fn reading_keeps_the_meaning() {
    for (html, markdown) in [
        (
            "$19<sup>99</sup> 10<sup>-6</sup> H<sub>2</sub>O",
            "$19⁹⁹ 10⁻⁶ H₂O",
        ),
        (
            "2<sup>k+1</sup> 5<sup>1,2</sup> x<sub>max</sub>",
            "2^(k+1) 5^(1,2) x_(max)",
        ),
        (
            "1<sup>st</sup> A<sup>®</sup> 4<sup>[1]</sup>",
            "1st A® 4[1]",
        ),
        ("19<span style='vertical-align:super'>99</span>", "19⁹⁹"),
        (
            "19<span style='vertical-align:top;font-size:60%'>99</span>",
            "19⁹⁹",
        ),
        (
            "19<span style='position:relative;top:-4px;font-size:9px'>99</span>",
            "19⁹⁹",
        ),
        (
            "<style>.p .c{vertical-align:super}</style><p class=p>1<i><u class=c>2</u></i></p>3<u class=c>4</u>",
            "1{*²*}\n\n34",
        ),
        (
            "<del>Not</del> <s>a</s> <strike>b</strike> ok",
            "~~Not~~ ~~a~~ ~~b~~ ok",
        ),
        (
            "<p style='text-decoration:underline line-through'>a<br>b</p>",
            "~~a~~\n~~b~~",
        ),
        (
            "<style>.old{text-decoration-line:line-through}</style>$<u class=old>20</u>15",
            "$~~20~~15",
        ),
        ("15<del>20</del> <del>un</del>paid", "15{~~20~~} ~~un~~paid"),
        ("<pre><del>a</del> 10<sup>6</sup></pre>", "~~a~~ 10⁶"),
        (
            "<span>12</span><span>34</span>, 1<small>2</small>, <b>1</b>2",
            "1234, 1 2, {**1**}2",
        ),
        (
            "1<span style='margin-left:4px'>2</span><span style='display:inline-block'>3</span>",
            "1 2 3",
        ),
        (
            "<div style='display:flex'><span>12</span><span>34</span></div>",
            "12 34",
        ),
        (
            "1<span style='display:block'>2</span>3<img src=https://a.example/x>4<button>5</button>",
            "1\n2\n3 4 5",
        ),
        ("<table><tr><td>1</td><td>200</td></tr></table>", "1 | 200"),
        (
            "<table><tr><td>1<br>2</td><td>a|b</td></tr><tr><td><p>c</p><p>d</p><td></table>",
            "| 1 \\| 2 | a|b |\n| - | - |\n| c d |  |",
        ),
        ("12&#12;34 5\u{7}6 7\u{200b}8", "12 34 5 6 78"),
        ("<div style='white-space:pre-wrap'>1\n  2</div>", "1\n  2"),
        (
            "<ol start=4><li>a<li value=7>b<li>c</ol>",
            "4. a\n7. b\n8. c",
        ),
        (
            "<ol reversed><li>a<li>b</ol><ol type=I start=4><li>c</ol>",
            "2. a\n1. b\n\nIV. c",
        ),
        (
            "<ol><li>a<ol style='list-style-type:lower-alpha'><li>b<li>c</ol><li><li>d</ol>",
            "1. a\n   a. b\n   b. c\n2.\n3. d",
        ),
        ("<h1><br></h1>a", "a"),
        ("<i>abc123</i> <i>5 May</i>", "{*abc123*} {*5 May*}"),
        ("<del style='text-decoration:none'>a</del> b", "~~a~~ b"),
        (
            "<style>.a.b,[data-old],p u[lang='en']{text-decoration:line-through}</style><p><u class='b a'>1</u> <u class=a>2</u> <u data-old>3</u> <u lang=en>4</u> <u lang=fr>5</u>",
            "~~1~~ 2 ~~3~~ ~~4~~ 5",
        ),
        (
            "<table><caption>T</caption><tr><td>a<td>b<td>c<tr><td>d<td><td>5<tr><td colspan=2>e<td>9</table>",
            "T\n\n| a | b | c |\n| - | - | - |\n| d |  | 5 |\n| e |  | 9 |",
        ),
        (
            "<table><tr><td rowspan=2>a<td>1<tr><td>2<tr><td>b<td>3</table>",
            "| a | 1 |\n| - | - |\n|  | 2 |\n| b | 3 |",
        ),
        (
            "<input type=checkbox checked> Yes <input type=RADIO> No",
            "☑ Yes ☐ No",
        ),
        (
            "<math><mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>×</mo><msup><mn>10</mn><mn>6</mn></msup></math>",
            "3 1/2×10⁶",
        ),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac></math>",
            "(a+1)/2",
        ),
        (
            "https://a.example/a_b?c=1&amp;d=*2* a_b@c.example R&amp;D",
            "https://a.example/a_b?c=1&d=*2* a_b@c.example R&D",
        ),
        (
            "<b>sam</b>@a.example https://a.example/<i>b</i>/c <b>$19</b>.99",
            "sam@a.example https://a.example/b/c $19.99",
        ),
        (
            "<a href=' https://a.example/a_(b)?c=1&amp;d=e f'>a</a> <a href='https://a.example/)'>b</a>",
            "[a](https://a.example/a_(b)?c=1&d=e%20f) [b](https://a.example/%29)",
        ),
        (
            "Al &lt;<a href='mailto:al@a.example'>al@a.example</a>&gt;",
            "Al <al@a.example>",
        ),
        (
            "<div>*a* 2*3*4</div><div>- b</div><div>2. c</div>",
            "\\*a\\* 2*3*4\n\\- b\n2. c",
        ),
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
        "<p>a &lt;b&gt;<br />\n<a href=\"https://a.example/p\">p</a> [j](javascript:f)</p>\n"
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

#include "tests/actors/feeds/formats/reading.hpp"
#include "tests/support/files.hpp"

namespace vitrine::feeds {
namespace {

std::string rss_item(const std::string& content) {
  return "<rss xmlns:p='http://base.google.com/ns/1.0' "
         "xmlns:media='urn:m'><channel><title>Shop</title><item>" +
         content + "</item></channel></rss>";
}

std::string fault_file(const std::string& name) {
  return test::read_file(test::source_path("tests/data/feed-faults/" + name));
}

TEST(Xml, PartsOfOneElementShareAGroup) {
  const auto sink =
      read_all(rss_item("<p:shipping><p:country>US</p:country><p:price>1</p:price></p:shipping>"
                        "<p:shipping><p:price>2</p:price></p:shipping>"));
  EXPECT_THAT(sink.rows, ElementsAre("1: shipping/country=US|shipping/price=1|shipping/price=2"));
  EXPECT_THAT(sink.groups, ElementsAre(1, 1, 2));
}

TEST(Xml, GoogleElementsWinOverPlainOnes) {
  EXPECT_THAT(rows_of(R"(<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
    <entry><id>tag:1</id><link href="plain"/><g:id>A</g:id><g:link>google</g:link></entry>
    <entry><id>B</id><link rel="self" href="no"/><link href="?a=1&amp;b"/></entry></feed>)"),
              ElementsAre("2: id=A|link=google", "3: id=B|link/@href=?a=1&b"));
}

TEST(Xml, ForeignElementsKeepTheirPrefix) {
  EXPECT_THAT(rows_of(rss_item("<media:title>Clip</media:title><title>Mug</title>")),
              ElementsAre("1: media:title=Clip|title=Mug"));
}

TEST(Xml, MixedContentGivesItsText) {
  EXPECT_THAT(rows_of(rss_item("<d>A <a href='x'>fine</a> mug</d><e><p>One</p><p>Two</p></e>")),
              ElementsAre("1: d=A fine mug|e=One Two"));
}

TEST(Xml, KeepsCdataAsWritten) {
  EXPECT_THAT(
      rows_of(fault_file("03_cdata.xml")),
      ElementsAre(HasSubstr("&lt;p&gt;Gr&#246;n"), "3: id=B|description=x[y[0]]> 1", "4: title=No id"));
}

TEST(Xml, ReadsRssOne) {
  EXPECT_THAT(
      rows_of("<r:RDF xmlns:r='urn:r' xmlns='http://purl.org/rss/1.0/'><item><id>A</id></item></r:RDF>"),
      ElementsAre("1: id=A"));
}

TEST(Xml, OtherRootsNeedAnItemPathWhichTheErrorSuggests) {
  const std::string file = "<yml><shop><offer id='1'><n>A</n></offer><offer id='2'/></shop></yml>";
  const auto suggests = AllOf(HasSubstr("`item_path`"), HasSubstr("\"yml/shop/offer\""));
  EXPECT_THAT(error_of(file), suggests);
  EXPECT_THAT(error_of(file, {.item_path = "shop/product"}), suggests);
  for (const char* path : {"shop/offer", "/yml/shop/offer"})
    EXPECT_THAT(rows_of(file, {.item_path = path}), ElementsAre("1: @id=1|n=A", "1: @id=2"));
}

TEST(Xml, FeedWithoutItemsGivesNoRecords) {
  EXPECT_THAT(rows_of(fault_file("12c_empty.xml")), IsEmpty());
  EXPECT_THAT(rows_of("<feed><author><name>A</name></author></feed>"), IsEmpty());
  EXPECT_THAT(rows_of("<shop/>", {.item_path = "shop/offer"}), IsEmpty());
}

TEST(Xml, MalformedFileFailsWithLineAndCause) {
  EXPECT_THAT(error_of(fault_file("04_ampersand.xml")), AllOf(HasSubstr("line 2"), HasSubstr("ndash")));
  EXPECT_THAT(error_of(fault_file("05_control.xml")), HasSubstr("not well-formed at line 2"));
}

TEST(Xml, FileCutAnywhereFails) {
  const std::string whole = rss_item("<id>A</id><d><![CDATA[x]]></d>");
  for (std::size_t size = 1; size < whole.size(); ++size)
    EXPECT_THAT(error_of(whole.substr(0, size)), HasSubstr("line 1")) << size;
}

TEST(Xml, LoadsNothingOutsideTheFile) {
  const test::temp_folder folder;
  const std::string outside = (folder / "outside").string();
  test::write_file(outside, "<!ENTITY e 'loaded'>");
  const std::string body = rss_item("<id>&e;</id>");
  EXPECT_THAT(error_of("<!DOCTYPE rss [<!ENTITY e SYSTEM '" + outside + "'>]>" + body),
              HasSubstr("not expanded"));
  EXPECT_THAT(error_of("<!DOCTYPE rss [<!ENTITY e 'x'>]>" + body), HasSubstr("not expanded"));
  EXPECT_THAT(error_of("<!DOCTYPE rss SYSTEM '" + outside + "'>" + body), HasSubstr("'e' not defined"));
}

TEST(Xml, DeclarationGivesTheEncoding) {
  EXPECT_THAT(rows_of("\n<?xml version='1.0' encoding='iso-8859-1'?>" + rss_item("<id>\xF8</id>"),
                      {.encoding = "windows-1251"}),
              ElementsAre("2: id=ø"));
  EXPECT_THAT(rows_of("<?xml version='1.0' encoding='Shift_JIS'?>" + rss_item("<id>\x82\xA0</id>")),
              ElementsAre("1: id=あ"));
}

}  // namespace
}  // namespace vitrine::feeds
